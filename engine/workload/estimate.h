#pragma once

#include <optional>

#include "bpf/cost_profile.h"
#include "elf/object.h"

namespace bpftrim {

/// The nanoseconds of one run of a program by a cost profile, guessing that every branch goes each way half of the
/// time. A subprogram counts as often as it is called, and a callback once. What helpers and tail calls do is not
/// counted. Nothing if the program reaches a function that could not be decoded.
std::optional<double> estimate_time(const Object& object, std::size_t program, const CostProfile& profile);

}  // namespace bpftrim
