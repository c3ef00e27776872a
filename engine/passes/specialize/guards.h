#pragma once

#include "passes/specialize/key_shape.h"
#include "passes/specialize/sampling.h"

// The fragments that have one form. The methods of `FragmentChecker` say what each is for.

namespace bpftrim {

Code guard_test(std::uint32_t version);
Code site_guard_test(std::uint32_t offset);
/// It tests the site guard of a frozen map, which nothing ever sets.
Code fallback_test(std::uint32_t offset);
Code site_guard_clearing(std::uint32_t offset);
/// The key must lie in the frame, or there must be a spare slot.
Code sampler_code(const Sampler& sampler, const LookupArguments& arguments, const KeyShape& shape, PrivateData& data);

}  // namespace bpftrim
