#pragma once

#include <vector>

#include "kernel/kernel.h"

namespace bpftrim {

/// The packets themselves, then `count` copies that are cut short or have a few bytes of their headers changed.
std::vector<TestInput> with_mutations(const std::vector<Bytes>& packets, std::size_t count, std::uint64_t seed);

}  // namespace bpftrim
