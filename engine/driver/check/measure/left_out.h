#pragma once

#include "driver/check/measure/renames.h"

namespace bpftrim {

/// Looks in the inputs' folders for the objects of the base that no input is named after. A job of a matrix, or a rule
/// for each object, is given only part of a build and compares it with all of the base.
LeftOut find_left_out(const std::vector<MeasuredObject>& head, const std::vector<MeasuredObject>& base,
                      const std::map<std::size_t, std::size_t>& namesakes);

}  // namespace bpftrim
