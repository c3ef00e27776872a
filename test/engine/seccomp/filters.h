#pragma once

#include <gmock/gmock.h>
#include <linux/audit.h>

#include "passes/seccomp/fusion.h"
#include "proof/seccomp/semantics.h"
#include "seccomp/rig/policies.h"
#include "seccomp/rig/sandbox.h"
#include "support/error.h"

namespace bpftrim {

constexpr std::uint32_t kAllow = SECCOMP_RET_ALLOW;
constexpr std::uint32_t kErrno = SECCOMP_RET_ERRNO;
constexpr std::uint32_t kTrap = SECCOMP_RET_TRAP;
constexpr std::uint32_t kNative = AUDIT_ARCH_X86_64;

constexpr ClassicInsn stmt(int code, std::uint32_t k = 0) { return {.code = static_cast<std::uint16_t>(code), .k = k}; }
constexpr ClassicInsn load_word(std::size_t field) { return stmt(kLoadField, field * 4); }
constexpr ClassicInsn ret(std::uint32_t result) { return stmt(BPF_RET | BPF_K, result); }
constexpr ClassicInsn alu(int op, std::uint32_t k = 0) { return stmt(BPF_ALU | op, k); }
constexpr ClassicInsn jump(int op, std::uint32_t k, std::uint8_t jt, std::uint8_t jf) {
  return {static_cast<std::uint16_t>(BPF_JMP | op), jt, jf, k};
}
constexpr ClassicInsn kTax = stmt(BPF_MISC | BPF_TAX);
constexpr ClassicInsn kRetA = stmt(BPF_RET | BPF_A);

/// Gives `result` for one call, and allows all others.
inline Filter on_call(std::uint32_t number, std::uint32_t result) {
  return {load_word(kNumberField), jump(BPF_JEQ, number, 0, 1), ret(result), ret(kAllow)};
}

/// Refuses `count` scattered values of one word.
inline Filter long_list(std::size_t field, std::uint32_t count, std::uint32_t result) {
  Filter filter{load_word(field)};
  for (std::uint32_t done = 0; done < count; done += 200) {
    const std::uint32_t group = std::min(200U, count - done);
    for (std::uint32_t i = 0; i < group; ++i)
      filter.push_back(jump(BPF_JEQ, 5000 + 3 * (done + i), group - 1 - i, i + 1 == group ? 1 : 0));
    filter.push_back(ret(result));
  }
  filter.push_back(ret(kAllow));
  return filter;
}

/// The filter for one call only.
inline Filter only_for(std::uint32_t number, Filter filter) {
  filter.insert(filter.begin(), {load_word(kNumberField), jump(BPF_JEQ, number, 1, 0), ret(kAllow)});
  return filter;
}

inline std::vector<NamedFilter> named(const std::vector<Filter>& chain) {
  std::vector<NamedFilter> filters;
  filters.reserve(chain.size());
  for (const Filter& filter : chain) filters.push_back({"f" + std::to_string(filters.size()), filter});
  return filters;
}

inline std::vector<Filter> outputs_of(const SeccompFusion& fusion) {
  std::vector<Filter> chain(fusion.outputs.size());
  std::ranges::transform(fusion.outputs, chain.begin(), [](const auto& output) { return output.code.instructions(); });
  return chain;
}

/// The interpreter on both chains, and the kernel on both where it can be asked, must all agree.
inline void expect_alike(const std::vector<Filter>& chain, const std::vector<Filter>& fused,
                         const std::vector<SeccompCall>& calls) {
  for (const SeccompCall& call : calls)
    ASSERT_EQ(run_filters(fused, call), run_filters(chain, call)) << testing::PrintToString(call);
  if (!has_sandbox()) return;
  std::vector<std::string> expected;
  std::vector<SeccompCall> probes;
  int deaths = 0;
  for (const SeccompCall& call : calls) {
    const std::string sight = expected_sight(run_filters(chain, as_probe(call)));
    if (sight == "killed" && ++deaths > 3) continue;  // Each takes a new process.
    probes.push_back(call);
    expected.push_back(sight);
  }
  EXPECT_EQ(observe(chain, probes), expected);
  EXPECT_EQ(observe(fused, probes), expected);
}

template <class Action>
void expect_refusal(Action action, const std::string& part) {
  EXPECT_THAT(action, testing::ThrowsMessage<InputError>(testing::HasSubstr(part)));
}

}  // namespace bpftrim
