#include "elf/code/body.h"

#include <fmt/core.h>

#include <stdexcept>

#include "bpf/encoding.h"

namespace bpftrim {
namespace {

std::vector<Body::Record> in_place(const Function& function, const std::vector<ExtRecord>& records) {
  std::vector<Body::Record> placed;
  placed.reserve(records.size());
  for (const ExtRecord& record : records) {
    placed.push_back({static_cast<std::uint32_t>((record.offset - function.offset) / kSlotSize), &record});
  }
  return placed;
}

/// Finds, for a new instruction with a reference, a compiled one that a loader patches in the same way.
class Precedents {
 public:
  Precedents(const Function& function, const Attachments& attachments) {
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

}  // namespace

std::uint64_t Body::moved_offset(std::uint64_t offset) const {
  if (moved_slots.empty() || offset == 0) return offset;
  const auto next = moved_slots.lower_bound(static_cast<std::uint32_t>(offset / kSlotSize));
  return next == moved_slots.end() ? bytes.size() - kSlotSize : next->second * kSlotSize;
}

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
  std::map<std::size_t, Precedents> precedents;
  std::uint32_t slot = 0;
  for (std::size_t at = 0; at < code.size(); ++at) {
    const Insn& insn = code[at];
    const std::size_t source = mixed.sources.at(at);
    if (insn.op == Op::Label) continue;
    if (insn.ref != kNoRef) {
      const Function& lender = contents.functions.at(source);
      const Site* site = precedents.try_emplace(source, lender, contents.attachments[source]).first->second.find(insn);
      if (site == nullptr) throw refusal(fmt::format("the reference of slot {} does not fit it", slot));
      if (site->relocations.empty() && site->callee && lender.section_index != compiled.section_index)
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

}  // namespace bpftrim
