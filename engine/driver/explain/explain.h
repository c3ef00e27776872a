#pragma once

#include <functional>
#include <string>

#include "driver/check/measure/base.h"

namespace bpftrim {

/// Whether the work of a load is wanted.
using WorkWanted = std::function<bool(const MeasuredProgram&, const Load&)>;

struct ExplainedRun {
  /// In the order of the measurement's objects.
  const std::vector<Input>& inputs;
  /// Null if there is none.
  const Base* base = nullptr;
  const Kernels& kernels;
  const std::vector<NamedSetup>& setups;
};

/// Gives an explanation to each load that fails for a known cause, and to each whose work is wanted. What a kernel has
/// not counted yet, of those and of their bases, it loads again.
void explain_loads(Measurement& measurement, const ExplainedRun& run, const WorkWanted& wanted);

/// Keeps the first few hot spots of each kind. For a program that loads, and has grown, those are the ones that grew.
void keep_top_spots(Measurement& measurement);

// For people. Each line starts with `indent`.

/// On one line.
std::string input_in_words(const std::vector<InputPart>& input);
/// The cause, its places and the advice.
std::string to_text(const Diagnosis& diagnosis, std::string_view indent);
/// A table. Shares are of `total`.
std::string to_text(const std::vector<HotSpot>& spots, std::uint64_t total, std::string_view indent);
/// Both, and the advice to use -g.
std::string to_text(const Explanation& explanation, std::string_view indent);

/// "137000 passes", "12 forks" or "3 pruned". Empty if there were none.
std::string events_text(const HotSpot& spot);

constexpr std::string_view kLacksSource = "The object has no source lines. Compile it with -g to see them.";

}  // namespace bpftrim
