#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "elf/contents.h"
#include "elf/file/slot.h"
#include "elf/names.h"
#include "support/error.h"
#include "support/input_limits.h"

// Function boundary detection. A FUNC symbol with a size settles it. Compilers before clang 8 gave neither type nor
// size, and hand-written assembly often does not, so in the code that no such symbol covers a function begins at each
// global symbol, call target and func_info record, and runs to the next.

namespace bpftrim {
namespace {

/// What is known about one section of code.
struct Evidence {
  std::vector<const ElfSymbol*> symbols;
  /// Offsets that are called, or that have a func_info record.
  std::set<std::uint64_t> entries;
};

std::vector<Evidence> gather_evidence(const Object::Contents& contents) {
  const ElfImage& image = contents.image;
  std::vector<Evidence> evidence(image.sections.size());
  for (const ElfSymbol& symbol : image.symbols) {
    if (contents.is_in_code(symbol) && symbol.type != STT_SECTION) evidence[symbol.section].symbols.push_back(&symbol);
  }
  for (const ExtBlock& block : contents.ext.tables[BtfExt::kFunctions].blocks) {
    const auto section = contents.section_of(block);
    if (!section) continue;
    for (const ExtRecord& record : block.records) evidence[*section].entries.insert(record.offset);
  }
  for (std::size_t index = 0; index < image.sections.size(); ++index) {
    const ElfSection& section = image.sections[index];
    if (!section.is_code()) continue;
    if (section.data.size() % kSlotSize != 0) {
      throw InputError(fmt::format("section {} ends within an instruction", section.name));
    }
    std::set<std::uint64_t> relocated;
    for (const ElfRelocation& relocation : section.relocations) {
      relocated.insert(relocation.offset);
      const ElfSymbol& symbol = image.symbols[relocation.symbol];
      if (!contents.is_in_code(symbol)) continue;
      if (const auto target = code_target(image, section, relocation)) evidence[symbol.section].entries.insert(*target);
    }
    for (std::uint64_t at = 0; at < section.data.size(); at += slot_at(section.data, at).size()) {
      const RawSlot slot = slot_at(section.data, at);
      if (slot.calls(Callee::Function) && !relocated.contains(at)) {
        evidence[index].entries.insert(relative_target(at, slot.imm));
      }
    }
  }
  return evidence;
}

bool is_block_label(const ElfSymbol& symbol) {
  return symbol.type == STT_NOTYPE && symbol.binding == STB_LOCAL &&
         (symbol.name.empty() || symbol.name.starts_with("LBB") || symbol.name.starts_with(".L"));
}

/// Among the symbols at one place, the highest names the function.
auto rank(const ElfSymbol& symbol) {
  return std::tuple(symbol.type == STT_FUNC, symbol.size != 0, symbol.binding == STB_GLOBAL,
                    symbol.binding == STB_WEAK);
}

class SectionSplitter {
 public:
  SectionSplitter(Object::Contents& contents, std::size_t index, const Evidence& evidence)
      : contents_(contents), index_(index), section_(contents.image.sections[index]), evidence_(evidence) {}

  void split(NamePool& names) {
    read_symbols();
    find_starts();
    for (auto start = starts_.begin(); start != starts_.end(); ++start) {
      const auto next = std::next(start);
      add_function(*start, next == starts_.end() ? section_.data.size() : *next, names);
    }
    check_symbols();
  }

 private:
  void read_symbols() {
    for (const ElfSymbol* symbol : evidence_.symbols) {
      if (!lies_within(symbol->value, symbol->size, section_.data.size())) {
        throw InputError(fmt::format("symbol {} lies outside section {}", symbol->name, section_.name));
      }
      if (symbol->type == STT_FUNC && (symbol->value % kSlotSize != 0 || symbol->size % kSlotSize != 0)) {
        throw InputError(fmt::format("function {} begins or ends within an instruction", symbol->name));
      }
      if (is_block_label(*symbol)) continue;
      const ElfSymbol*& best = named_[symbol->value];
      if (best == nullptr || rank(*symbol) > rank(*best)) best = symbol;
    }
  }

  void find_starts() {
    std::set<std::uint64_t> candidates = evidence_.entries;
    candidates.insert(0);
    std::vector<bool> covered(section_.data.size() / kSlotSize);
    for (const auto& [offset, symbol] : named_) {
      if (symbol->type == STT_FUNC || symbol->binding != STB_LOCAL) candidates.insert(offset);
      if (symbol->type != STT_FUNC || symbol->size == 0) continue;
      has_sizes_ = true;
      add_start(offset);
      candidates.insert(offset + symbol->size);
      std::fill_n(covered.begin() + static_cast<std::ptrdiff_t>(offset / kSlotSize), symbol->size / kSlotSize, true);
    }
    for (const std::uint64_t offset : candidates) {
      if (offset < section_.data.size() && offset % kSlotSize == 0 && !covered[offset / kSlotSize]) add_start(offset);
    }
  }

  void add_start(std::uint64_t offset) {
    starts_.insert(offset);
    input_limit::kFunctions.require(contents_.functions.size() + starts_.size());
  }

  void add_function(std::uint64_t start, std::uint64_t end, NamePool& names) {
    const auto found = named_.find(start);
    const ElfSymbol* symbol = found == named_.end() ? nullptr : found->second;
    const std::string fallback = start == 0 ? section_.name : fmt::format("{}:{}", section_.name, start / kSlotSize);
    contents_.functions.push_back(
        {.name = names.claim(symbol != nullptr ? symbol->name : fallback),
         .section = section_.name,
         .slots = static_cast<int>((end - start) / kSlotSize),
         .is_hidden = symbol != nullptr && (ELF64_ST_VISIBILITY(symbol->visibility) == STV_HIDDEN ||
                                            ELF64_ST_VISIBILITY(symbol->visibility) == STV_INTERNAL),
         .section_index = index_,
         .offset = start});
    contents_.attachments.push_back(
        {.is_global = symbol != nullptr && symbol->binding != STB_LOCAL,
         .is_padding = has_sizes_ && symbol == nullptr && !evidence_.entries.contains(start)});
    if (contents_.attachments.back().is_padding) has_padding_ = true;
  }

  /// The writer moves symbols that span one whole function, and local labels.
  void check_symbols() {
    if (has_padding_) contents_.pin_section(index_, "its section has bytes that belong to no function");
    for (const ElfSymbol* symbol : evidence_.symbols) {
      const auto index = contents_.function_at(index_, symbol->value);
      if (!index) continue;
      const Function& function = contents_.functions[*index];
      const bool at_start = symbol->value == function.offset;
      if (symbol->type != STT_FUNC && symbol->type != STT_NOTYPE) {
        contents_.pin_section(index_, fmt::format("its section holds the data symbol {}", symbol->name));
      } else if (symbol->size != 0 && (!at_start || symbol->size != size_in_bytes(function))) {
        contents_.pin_section(index_, fmt::format("symbol {} overlaps another in its section", symbol->name));
      } else if (!at_start &&
                 (symbol->type == STT_FUNC || symbol->binding != STB_LOCAL || symbol->value % kSlotSize != 0)) {
        contents_.leave_alone(*index, fmt::format("symbol {} points into it", symbol->name));
      }
    }
  }

  Object::Contents& contents_;
  std::size_t index_;
  const ElfSection& section_;
  const Evidence& evidence_;
  std::map<std::uint64_t, const ElfSymbol*> named_;
  std::set<std::uint64_t> starts_;
  bool has_sizes_ = false;
  bool has_padding_ = false;
};

}  // namespace

void find_functions(Object::Contents& contents) {
  const std::vector<Evidence> evidence = gather_evidence(contents);
  NamePool names;
  for (std::size_t index = 0; index < evidence.size(); ++index) {
    if (contents.image.sections[index].is_code()) SectionSplitter(contents, index, evidence[index]).split(names);
  }
}

}  // namespace bpftrim
