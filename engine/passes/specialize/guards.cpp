#include "passes/specialize/guards.h"

#include <linux/bpf.h>

#include <cstddef>

#include "elf/file/byte_access.h"
#include "proof/specialize/fragment_checker.h"

namespace bpftrim {
namespace {

Code test_of(RefId section, std::uint32_t offset, std::uint8_t size, std::uint32_t expected) {
  return {make_address(kGuardScratch, section),
          make_load(size, kGuardScratch, kGuardScratch, static_cast<std::int16_t>(offset)),
          make_branch(Cond::Ne, 8, kGuardScratch, imm_operand(expected), leave::kReal), make_jump(leave::kNext)};
}

void add(Code& code, const Code& more) { code.insert(code.end(), more.begin(), more.end()); }

/// Leaves the new count in r3.
Code count_in_header(std::int16_t field) {
  return {make_load(4, 3, 0, field), make_alu(Alu::Add, 4, 3, imm_operand(1)), make_store(4, 0, field, reg_operand(3))};
}

}  // namespace

Code guard_test(std::uint32_t version) { return test_of(kGuardRef, 0, 4, version); }

Code site_guard_test(std::uint32_t offset) { return test_of(kStateRef, offset, 2, kSiteGuardHolds); }

Code fallback_test(std::uint32_t offset) { return test_of(kStateRef, offset, 2, 0); }

// A store on every update would bounce the cache line between the CPUs.
Code site_guard_clearing(std::uint32_t offset) {
  const auto clean = static_cast<std::int16_t>(offset);
  return {make_address(0, kStateRef),
          make_load(1, 5, 0, clean),
          make_branch(Cond::Eq, 8, 5, imm_operand(0), leave::kNext),
          make_constant(5, 0),
          make_store(1, 0, clean, reg_operand(5)),
          make_jump(leave::kNext)};
}

Code sampler_code(const Sampler& sampler, const LookupArguments& arguments, const KeyShape& shape, PrivateData& data) {
  // Multiples of the golden ratio spread evenly, and keep no step with traffic that repeats.
  constexpr std::int64_t kGolden = 0x9e3779b1;
  constexpr Label kDone = 0;
  const Code load_gate{make_address(4, kStateRef), make_load(4, 4, 4, static_cast<std::int16_t>(sampler.gate))};
  const Code find_key = arguments.key_in_frame ? Code{make_copy(2, kFramePointer),
                                                      make_alu(Alu::Add, 8, 2, imm_operand(*arguments.key_in_frame))}
                                               : Code{make_load(8, 2, kFramePointer, arguments.spare_slot.value())};
  Bytes header_key;
  append_value(header_key, sampler.header);

  Code code = load_gate;
  code.push_back(make_branch(Cond::Eq, 8, 4, imm_operand(0), leave::kNext));
  if (!arguments.key_in_frame) code.push_back(make_store(8, kFramePointer, *arguments.spare_slot, reg_operand(2)));
  add(code, {make_address(1, kSamplesRef), make_address(2, kTablesRef),
             make_alu(Alu::Add, 8, 2, imm_operand(data.intern(header_key))), make_helper_call(BPF_FUNC_map_lookup_elem),
             make_branch(Cond::Eq, 8, 0, imm_operand(0), kDone)});
  add(code, count_in_header(offsetof(SampleHeader, seen)));
  add(code, load_gate);
  add(code, {make_alu(Alu::Mul, 4, 3, imm_operand(kGolden)), make_branch(Cond::Gt, 8, 3, reg_operand(4), kDone)});

  // The header becomes the sample, and is copied into the ring.
  add(code, count_in_header(offsetof(SampleHeader, taken)));
  add(code, {make_alu(Alu::And, 4, 3, imm_operand(sampler.ring_size - 1)),
             make_alu(Alu::Add, 4, 3, imm_operand(sampler.header + 1)),
             make_store(4, 0, offsetof(SampleHeader, scratch), reg_operand(3))});
  add(code, find_key);
  for (const KeyWord word : shape.words) {
    add(code, {make_load(word.size, 3, 2, static_cast<std::int16_t>(word.offset)),
               make_store(word.size, 0, static_cast<std::int16_t>(kSampledKeyOffset + word.offset), reg_operand(3))});
  }
  add(code, {make_address(1, kSamplesRef), make_copy(2, 0),
             make_alu(Alu::Add, 8, 2, imm_operand(offsetof(SampleHeader, scratch))), make_copy(3, 0),
             make_constant(4, BPF_ANY), make_helper_call(BPF_FUNC_map_update_elem), make_label(kDone),
             make_address(1, arguments.map)});
  add(code, find_key);
  code.push_back(make_jump(leave::kNext));
  return code;
}

std::optional<Bytes> Sampler::key_in(ByteView element, std::uint32_t after) const {
  const auto sample = read_at<SampleHeader>(element, 0, "a sample");
  if (sample.scratch == 0 || static_cast<std::int32_t>(sample.taken - after) <= 0) return std::nullopt;
  const ByteView key = slice(element, kSampledKeyOffset, key_size, "a sample");
  return Bytes(key.begin(), key.end());
}

}  // namespace bpftrim
