#include <fmt/core.h>

#include <algorithm>
#include <set>
#include <stdexcept>

#include "bpf/encoding.h"
#include "elf/contents.h"
#include "elf/file/section_names.h"
#include "elf/file/slot.h"

// Lays the functions of each section end to end again, in their old order, and brings along all that holds an offset
// into code: symbols, relocations, the immediates of calls and callback addresses, and `.BTF.ext`.

namespace bpftrim {
namespace {

/// A function as it will be written, before its place is known.
struct Body {
  struct Patch {
    std::uint32_t slot = 0;
    /// The compiled instruction whose relocation, record or callee this one takes over.
    const Site* site = nullptr;
  };
  struct Record {
    std::uint32_t slot = 0;
    const ExtRecord* record = nullptr;
  };

  Bytes bytes;
  /// Each is sorted by slot.
  std::vector<Patch> patches;
  std::vector<Record> function_records;
  std::vector<Record> line_records;
  /// The first new slot for each compiled slot that has one. Empty if the function is as compiled.
  std::map<std::uint32_t, std::uint32_t> moved_slots;

  /// Where a label goes that stood `offset` bytes into the compiled function. If its instruction is gone, that is the
  /// next one that is left, or else the last.
  [[nodiscard]] std::uint64_t moved_offset(std::uint64_t offset) const {
    if (moved_slots.empty() || offset == 0) return offset;
    const auto next = moved_slots.lower_bound(static_cast<std::uint32_t>(offset / kSlotSize));
    return next == moved_slots.end() ? bytes.size() - kSlotSize : next->second * kSlotSize;
  }
};

std::vector<Body::Record> in_place(const Function& function, const std::vector<ExtRecord>& records) {
  std::vector<Body::Record> placed;
  placed.reserve(records.size());
  for (const ExtRecord& record : records) {
    placed.push_back({static_cast<std::uint32_t>((record.offset - function.offset) / kSlotSize), &record});
  }
  return placed;
}

/// Finds, for a new instruction with a reference, a compiled one that a loader patches in the same way.
class SiteIndex {
 public:
  SiteIndex(const Function& function, const Attachments& attachments) {
    for (const Insn& insn : function.code) {
      if (insn.ref != kNoRef) sites_.try_emplace(key(insn), &attachments.sites.at(insn.origin));
    }
  }

  [[nodiscard]] const Site* find(const Insn& insn) const {
    const auto found = sites_.find(key(insn));
    return found == sites_.end() ? nullptr : found->second;
  }

 private:
  /// A CO-RE record patches the offset of any kind of access alike.
  static std::pair<RefId, Op> key(const Insn& insn) { return {insn.ref, insn.accesses_memory() ? Op::Load : insn.op}; }

  std::map<std::pair<RefId, Op>, const Site*> sites_;
};

Body compiled_body(const Object::Contents& contents, std::size_t function) {
  const Function& compiled = contents.functions[function];
  const Attachments& attachments = contents.attachments[function];
  const ByteView bytes = contents.bytes_of(compiled);
  Body body{.bytes = Bytes(bytes.begin(), bytes.end()),
            .function_records = in_place(compiled, attachments.function_records),
            .line_records = in_place(compiled, attachments.line_records)};
  for (const auto& [slot, site] : attachments.sites) body.patches.push_back({slot, &site});
  return body;
}

/// Throws std::invalid_argument if `mixed` cannot take the function's place.
Body new_body(const Object::Contents& contents, std::size_t function, const MixedCode& mixed) {
  const Code& code = mixed.code;
  const Function& compiled = contents.functions[function];
  const Attachments& attachments = contents.attachments[function];
  const auto refusal = [&](std::string_view cause) {
    return std::invalid_argument(fmt::format("cannot replace the code of {}: {}", compiled.name, cause));
  };
  if (compiled.untouchable) throw refusal(*compiled.untouchable);
  if (const auto problem = encoding_problem(code)) throw refusal(*problem);

  Body body{.bytes = encode(code), .function_records = in_place(compiled, attachments.function_records)};
  std::map<std::size_t, SiteIndex> sites;
  std::uint32_t slot = 0;
  for (std::size_t at = 0; at < code.size(); ++at) {
    const Insn& insn = code[at];
    const std::size_t source = mixed.sources.at(at);
    if (insn.op == Op::Label) continue;
    if (insn.ref != kNoRef) {
      const Function& owner = contents.functions.at(source);
      const Site* site = sites.try_emplace(source, owner, contents.attachments[source]).first->second.find(insn);
      if (site == nullptr) throw refusal(fmt::format("the reference of slot {} does not fit it", slot));
      if (site->relocations.empty() && site->callee && owner.section_index != compiled.section_index)
        throw refusal(fmt::format("the call at slot {} cannot leave its section", slot));
      body.patches.push_back({slot, site});
    } else if (insn.op == Op::Call && insn.callee == Callee::Function) {
      throw refusal(fmt::format("the call at slot {} names no function", slot));
    }
    // The kernel wants a line for the first instruction, whatever it descends from.
    const ExtRecord* line = contents.line_record(source, insn.origin);
    if (line == nullptr && slot == 0 && !attachments.line_records.empty()) line = attachments.line_records.data();
    if (line != nullptr && (body.line_records.empty() || body.line_records.back().record != line)) {
      body.line_records.push_back({slot, line});
    }
    if (source == function) body.moved_slots.try_emplace(insn.origin, slot);
    slot += insn.slots();
  }
  return body;
}

class Rewriter {
 public:
  Rewriter(const Object::Contents& contents, const std::map<std::size_t, MixedCode>& bodies,
           const std::set<std::size_t>& dropped)
      : contents_(contents), image_(contents.image) {
    for (std::size_t index = 0; index < contents.functions.size(); ++index) {
      const auto code = bodies.find(index);
      if (dropped.contains(index)) {
        bodies_.emplace_back();
        changed_sections_.insert(contents.functions[index].section_index);
      } else if (code == bodies.end()) {
        bodies_.push_back(compiled_body(contents, index));
      } else {
        bodies_.push_back(new_body(contents, index, code->second));
        changed_sections_.insert(contents.functions[index].section_index);
      }
    }
  }

  Bytes write() && {
    lay_out();
    move_symbols();
    for (std::size_t index = 0; index < bodies_.size(); ++index) link(index);
    rewrite_btf_ext();
    for (std::size_t index = 0; index < image_.sections.size(); ++index) {
      const bool is_emptied = changed_sections_.contains(index) && image_.sections[index].data.empty();
      if (is_emptied || is_debug_section(image_.sections[index].name)) image_.remove_section(index);
    }
    return write_elf(image_);
  }

 private:
  void lay_out() {
    for (std::size_t index = 0; index < bodies_.size(); ++index) {
      const Function& function = contents_.functions[index];
      ElfSection& section = image_.sections[function.section_index];
      if (function.offset == 0) {
        section.data.clear();
        section.relocations.clear();
      }
      offsets_.push_back(section.data.size());
      section.data.insert(section.data.end(), bodies_[index].bytes.begin(), bodies_[index].bytes.end());
    }
  }

  void move_symbols() {
    // Symbols in a removed section are not written.
    const auto nowhere = static_cast<std::uint16_t>(image_.sections.size());
    image_.sections.emplace_back();
    for (ElfSymbol& symbol : image_.symbols) {
      if (symbol.type == STT_SECTION || !changed_sections_.contains(symbol.section)) continue;
      const auto index = contents_.function_at(symbol.section, symbol.value);
      if (!index) {
        symbol.value = image_.sections[symbol.section].data.size();
        continue;
      }
      const Body& body = bodies_[*index];
      if (body.bytes.empty()) symbol.section = nowhere;
      symbol.value = offsets_[*index] + body.moved_offset(symbol.value - contents_.functions[*index].offset);
      if (symbol.size != 0) symbol.size = body.bytes.size();
    }
  }

  /// The immediate that makes the instruction at `offset` refer to `callee`. Symbols have already moved.
  [[nodiscard]] std::int32_t immediate(const Site& site, std::size_t callee, std::uint64_t offset) const {
    const std::uint64_t base =
        site.relocations.empty() ? offset : image_.symbols[site.relocations.front().symbol].value;
    const auto distance = static_cast<std::int64_t>(offsets_[callee] - base);
    return static_cast<std::int32_t>(site.is_call ? distance / std::int64_t{kSlotSize} - 1 : distance);
  }

  void link(std::size_t index) {
    ElfSection& section = image_.sections[contents_.functions[index].section_index];
    for (const auto& [slot, site] : bodies_[index].patches) {
      const std::uint64_t offset = offsets_[index] + slot * kSlotSize;
      for (ElfRelocation relocation : site->relocations) {
        relocation.offset = offset + relocation.offset % kSlotSize;
        section.relocations.push_back(relocation);
      }
      if (const auto callee = site->callee) {
        write_at(section.data, offset + RawSlot::kImmOffset, immediate(*site, *callee, offset));
      }
    }
  }

  /// Makes a record's relocation name the section that the record is now in, if that has a symbol.
  bool aim_at(std::size_t section, ElfRelocation& relocation) const {
    const auto is_own = [&](const ElfSymbol& symbol) {
      return symbol.section == section && symbol.type == STT_SECTION;
    };
    if (is_own(image_.symbols[relocation.symbol])) return true;
    relocation.symbol = std::ranges::find_if(image_.symbols, is_own) - image_.symbols.begin();
    return relocation.symbol < image_.symbols.size();
  }

  [[nodiscard]] std::vector<ExtRecord> records_of(std::size_t table, std::size_t section) const {
    std::vector<ExtRecord> records;
    for (std::size_t index = 0; index < bodies_.size(); ++index) {
      if (contents_.functions[index].section_index != section) continue;
      const Body& body = bodies_[index];
      const auto add = [&](std::uint32_t slot, const ExtRecord& record) {
        records.emplace_back(record).offset = static_cast<std::uint32_t>(offsets_[index] + slot * kSlotSize);
        if (auto& relocation = records.back().relocation; relocation && !aim_at(section, *relocation)) relocation = {};
      };
      if (table == BtfExt::kCore) {
        for (const auto& [slot, site] : body.patches) {
          for (const ExtRecord& record : site->core_records) add(slot, record);
        }
      } else {
        for (const auto& [slot, record] : table == BtfExt::kLines ? body.line_records : body.function_records) {
          add(slot, *record);
        }
      }
    }
    return records;
  }

  /// Code from another section can bring along the first records of their kind.
  void add_block(ExtTable& table, std::size_t section, std::vector<ExtRecord> records) const {
    if (records.empty()) return;
    for (const ExtBlock& block : contents_.ext.tables[BtfExt::kFunctions].blocks) {
      if (contents_.section_of(block) != section) continue;
      table.blocks.push_back({block.section_name, std::move(records)});
      return;
    }
    throw std::invalid_argument("code with BTF cannot move to a section without");
  }

  void rewrite_btf_ext() {
    const auto index = image_.find_section(".BTF.ext");
    if (!index) return;
    BtfExt ext = contents_.ext;
    for (std::size_t table = 0; table < ext.tables.size(); ++table) {
      // If a section has several blocks in one table, the first gets all its records.
      std::set<std::size_t> pending = changed_sections_;
      for (ExtBlock& block : ext.tables[table].blocks) {
        const auto section = contents_.section_of(block);
        if (!section || !changed_sections_.contains(*section)) continue;
        block.records = pending.erase(*section) != 0 ? records_of(table, *section) : std::vector<ExtRecord>{};
      }
      for (const std::size_t section : pending) add_block(ext.tables[table], section, records_of(table, section));
    }
    write_btf_ext(ext, image_.sections[*index]);
  }

  const Object::Contents& contents_;
  ElfImage image_;
  std::set<std::size_t> changed_sections_;
  /// For each function, what is written and where in its section.
  std::vector<Body> bodies_;
  std::vector<std::uint64_t> offsets_;
};

}  // namespace

Bytes rewrite_object(const Object::Contents& contents, const std::map<std::size_t, MixedCode>& bodies,
                     const std::set<std::size_t>& dropped) {
  return Rewriter(contents, bodies, dropped).write();
}

}  // namespace bpftrim
