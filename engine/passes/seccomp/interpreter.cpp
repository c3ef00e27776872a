#include "passes/seccomp/interpreter.h"

#include <ranges>

namespace bpftrim {
namespace {

struct KnownCall {
  using Word = std::uint32_t;
  static Word constant(std::uint32_t value) { return value; }
  static Word alu(Alu alu, Word a, Word b) { return evaluate_alu(alu, a, b); }
  [[nodiscard]] Word field(std::size_t index) const { return call[index]; }

  const SeccompCall& call;
};

}  // namespace

std::uint32_t evaluate_alu(Alu alu, std::uint32_t a, std::uint32_t b) {
  ConcreteDomain d;
  return classic_alu(d, alu, a, b);
}

bool evaluate_test(Cond cond, std::uint32_t a, std::uint32_t b) {
  ConcreteDomain d;
  return classic_test(d, cond, a, b) != 0;
}

std::uint32_t run_filter(const Filter& filter, const SeccompCall& call) {
  KnownCall d{call};
  auto state = initial_state(d);
  for (std::size_t at = 0;;) {
    const auto step = filter_step(d, filter, at, state);
    if (step.returns) return step.left;
    at = !step.cond || evaluate_test(*step.cond, step.left, step.right) ? step.yes : step.no;
  }
}

std::uint32_t run_filters(FilterChain chain, const SeccompCall& call) {
  KnownCall d{call};
  std::uint32_t result = SECCOMP_RET_ALLOW;
  for (const Filter& filter : std::views::reverse(chain)) {
    const std::uint32_t own = run_filter(filter, call);
    if (leniency(d, result) > leniency(d, own)) result = own;
  }
  return result;
}

bool is_cached(FilterChain views, const SeccompCall& call) {
  return call[kNumberField] < kCachedNumbers && run_filters(views, call) == SECCOMP_RET_ALLOW;
}

}  // namespace bpftrim
