#pragma once

#include <string>
#include <vector>

#include "driver/check/measure/measurement.h"

namespace bpftrim {

/// From the mildest to the gravest.
enum class Level : std::uint8_t { Note, Warning, Undecided, Failure };

/// Something that the budget check has to say.
struct Finding {
  enum class Kind : std::uint8_t {
    // These three are the faults of `LoadOutcome`.
    Refused,
    Unloadable,
    Unverified,
    /// A kernel loads the program, with more work than other kernels allow.
    OverLimit,
    ExpectedFailure,
    UnexpectedSuccess,
    OverBudget,
    /// A pattern or a name matches nothing.
    Unmatched,
    /// The base lacks what a comparison needs.
    NoBase,
    /// A kernel did not start, or was not asked for.
    NoKernel,
    /// A figure cannot be had from the code.
    Unmeasured,
    /// A budget that can fail needs a verifier's figure, and no verifier saw the program.
    Unjudged,
    /// A limit probably does not say what was meant.
    Ambiguous,
  };

  Level level = Level::Failure;
  Kind kind = Kind::Refused;
  /// It reads on from the names of the object and the program.
  std::string message;
  /// The line of the configuration, or the flag, that it is about.
  std::string origin;
  /// The base has the same fault.
  bool inherited = false;

  // Each is empty if the finding is about no single one.
  std::string object;
  std::string program;
  std::string kernel;
  std::string configuration;
  /// As in `Load::rodata`.
  std::string rodata;
};

using Findings = std::vector<Finding>;

std::string_view name_of(Level level);
std::string_view name_of(Finding::Kind kind);

Level gravest(const Findings& findings);

/// "5.10", "5.10 with ipv6" for a named configuration, or "5.10 with ipv6 and .rodata unknown".
std::string setting_text(const std::string& kernel, const std::string& configuration, const std::string& rodata = "");

/// One line, with the object and the program.
std::string to_text(const Finding& finding);

}  // namespace bpftrim
