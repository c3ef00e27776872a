#pragma once

#include <cmath>
#include <optional>
#include <string>
#include <vector>

#include "driver/check/measure/guards.h"
#include "driver/input.h"
#include "kernel/kernel.h"

namespace bpftrim {

/// Code that no verifier walked, for one cause.
struct HiddenCode {
  enum class Kind : std::uint8_t {
    /// A branch on a variable in `.rodata`.
    Setting,
    /// A branch on what the kernels have: a type, a field, a kfunc or an option.
    Kernel,
    /// The verifiers found it dead for another reason.
    Other,
  };
  Kind kind = Kind::Other;
  /// Such as "config.debug" or "task_struct.state". Empty for `Other`.
  std::string cause;
  int slots = 0;
  /// That of the branch which hides the most.
  std::optional<SourceLine> source;
};

std::string_view name_of(HiddenCode::Kind kind);

/// How much of a program, with its subprograms, some verifier walked in a load that succeeded.
struct CodeCoverage {
  int walked = 0;
  int slots = 0;
  /// The most first. Empty if no load succeeded.
  std::vector<HiddenCode> hidden;

  /// Rounded down to a tenth, so that only the whole is 100.
  [[nodiscard]] double percent() const { return slots == 0 ? 100 : std::floor(1000.0 * walked / slots) / 10; }
};

/// What hides the most, as in "debug hides 120 slots (a.c:12)".
std::string to_text(const CodeCoverage& coverage);

/// Of the slots that any of the ranges has.
int slots_in(std::vector<SlotRange> ranges);

CodeCoverage coverage_of(const Input& input, std::size_t program, const std::vector<SlotRange>& walked,
                         ObjectGuards& guards);

}  // namespace bpftrim
