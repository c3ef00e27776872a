#pragma once

#include "proof/seccomp/semantics.h"

namespace bpftrim {

std::uint32_t evaluate_alu(Alu alu, std::uint32_t a, std::uint32_t b);
bool evaluate_test(Cond cond, std::uint32_t a, std::uint32_t b);

std::uint32_t run_filter(const Filter& filter, const SeccompCall& call);
/// The 32 bits that the kernel acts on.
std::uint32_t run_filters(FilterChain chain, const SeccompCall& call);
/// Whether the kernel allows the call from its cache. `views` are the chain's `cache_views`.
bool is_cached(FilterChain views, const SeccompCall& call);

}  // namespace bpftrim
