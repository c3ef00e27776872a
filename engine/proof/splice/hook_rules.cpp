#include "proof/splice/hook_rules.h"

#include <linux/bpf.h>
#include <linux/pkt_cls.h>

namespace bpftrim {
namespace {

/// TC_ACT_UNSPEC and TCX_NEXT, as 32 bits.
constexpr std::uint64_t kNextFilter = 0xffffffff;

/// Whether the low 32 bits of `result` number one of the bits of `set`.
Term is_among(Terms& terms, Term result, std::uint32_t set) {
  const Term shifted = terms.apply(Prim::LShr, terms.constant(set), zero_extend(terms, result, 4));
  return terms.equal(terms.apply(Prim::And, shifted, terms.constant(1)), terms.constant(1));
}

}  // namespace

Term HookRule::goes_on(Terms& terms, std::size_t member, Term result) const {
  switch (hook) {
    case ChainHook::Xdp:
      return is_among(terms, terms.apply(Prim::And, result, terms.constant(kXdpDispatchedBits)),
                      chain_actions.at(member) | 1U << kXdpPlaceholderResult);
    case ChainHook::Tc: return terms.negate(is_among(terms, result, kFinalTcActions));
    case ChainHook::Tcx: return terms.equal(zero_extend(terms, result, 4), terms.constant(kNextFilter));
    // The trampoline tests all 64 bits.
    case ChainHook::Lsm: return terms.equal(result, terms.constant(0));
    default: return Terms::kTrue;
  }
}

Term HookRule::merged(Terms& terms, Term verdict, Term result) const {
  if (!merges()) return verdict;
  const Term allowed = terms.apply(Prim::And, terms.apply(Prim::And, verdict, result), terms.constant(1));
  const Term flag = terms.apply(Prim::And, terms.apply(Prim::Or, verdict, result), terms.constant(verdict_bits() & 2));
  return terms.apply(Prim::Or, allowed, flag);
}

Term HookRule::result_at_end(Terms& terms, Term verdict) const {
  switch (hook) {
    case ChainHook::Xdp: return terms.constant(XDP_PASS);
    case ChainHook::Tc: return terms.constant(is_in_front ? TC_ACT_OK : kNextFilter);
    case ChainHook::Tcx: return terms.constant(is_in_front ? static_cast<std::uint32_t>(kUnknownTcxCode) : kNextFilter);
    case ChainHook::Cgroup:
    case ChainHook::Tracepoint: return verdict;
    default: return terms.constant(0);
  }
}

Term HookRule::effect(Terms& terms, Term result) const {
  const Term low = zero_extend(terms, result, 4);
  switch (hook) {
    case ChainHook::Tc: return terms.select(goes_on(terms, 0, result), terms.constant(kNextFilter), low);
    case ChainHook::Tracepoint: return terms.apply(Prim::And, result, terms.constant(1));
    case ChainHook::Lsm: return result;
    case ChainHook::LsmVoid: return terms.constant(0);
    default: return low;
  }
}

}  // namespace bpftrim
