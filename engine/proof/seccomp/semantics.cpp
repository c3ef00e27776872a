#include "proof/seccomp/semantics.h"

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

Filter cache_view(Filter filter) {
  const auto is_beyond_it = [](const ClassicInsn& insn) {
    if (insn.code == kLoadField) return insn.k / 4 > kArchField;
    if (insn.code == (BPF_RET | BPF_K)) return insn.k != SECCOMP_RET_ALLOW;
    return insn.code != (BPF_ALU | BPF_AND | BPF_K) && (BPF_CLASS(insn.code) != BPF_JMP || BPF_SRC(insn.code) != BPF_K);
  };
  std::ranges::replace_if(filter, is_beyond_it, ClassicInsn{.code = BPF_RET | BPF_K, .k = SECCOMP_RET_KILL_THREAD});
  return filter;
}

std::vector<Filter> cache_views(FilterChain chain) {
  std::vector<Filter> views(chain.size());
  std::ranges::transform(chain, views.begin(), cache_view);
  return views;
}

}  // namespace bpftrim
