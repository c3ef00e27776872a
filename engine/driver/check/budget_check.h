#pragma once

#include <string>
#include <vector>

#include "driver/check/measure/measurement.h"
#include "driver/command.h"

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
    /// A budget needs a verifier's figure, and no verifier saw the program, or the base's was measured otherwise.
    Unjudged,
    /// A limit probably does not say what was meant.
    Ambiguous,
    /// A budget on growth is broken, and the user has accepted that.
    AcceptedGrowth,
  };

  Level level = Level::Failure;
  Kind kind = Kind::Refused;
  /// It reads on from the names of the object and the program.
  std::string message;
  /// The line of the configuration, or the flag, that it is about.
  std::string origin;
  /// The base has the same fault.
  bool inherited = false;
  /// It is a broken budget on growth.
  bool is_about_growth = false;

  // Each is empty if the finding is about no single one.
  std::string object;
  std::string program;
  std::string kernel;
  std::string configuration;
  /// As in `Load::rodata`.
  std::string rodata;
  std::string workload;
};

using Findings = std::vector<Finding>;

std::string_view name_of(Level level);
std::string_view name_of(Finding::Kind kind);

Level gravest(const Findings& findings);

/// "5.10", "5.10 with ipv6" for a named configuration, or "5.10 with ipv6 and .rodata unknown".
std::string setting_text(const std::string& kernel, const std::string& configuration, const std::string& rodata = "");

/// One line, with the object and the program.
std::string to_text(const Finding& finding);

/// A failure for each of `unmatched_in_setups` and `unmatched_in_workloads`.
Findings check_setups(const Config& config, const std::vector<Input>& inputs);

/// Judges the loads against the expected failures and the base, and the figures against the budgets, whose judgements
/// it adds to the programs. `base_is_waived` says that the user knows that there is no base.
Findings judge(Measurement& measurement, const Config& config, bool base_is_waived);

/// How many programs a verdict does not vouch for, even if it is a pass.
struct Gaps {
  /// A budget covers them and could not be judged.
  int unjudged = 0;
  /// They could not be put before one of the kernels.
  int unverified = 0;
  /// They are refused with other values in `.rodata`.
  int rodata = 0;
};

Gaps gaps_of(const Measurement& measurement);

struct CheckRequest {
  FilePaths objects;
  Project project;
  /// A folder of objects, an object or a saved report. "none" says that the user knows that there is no base.
  std::filesystem::path base;
  /// `check` judges the configuration's budgets and those below. `stats` only measures.
  bool checks_budgets = false;
  std::vector<Budget> budgets;
  /// Broken budgets on growth become notes.
  bool accepts_growth = false;
  /// This bpftrim's version.
  std::string engine;
  /// Patterns for the programs to load. All are, if there is none.
  std::vector<std::string> programs;
  /// `explain` measures as `stats` does, and explains each load in full.
  bool explains_all = false;
};

/// What `stats`, `check` and `explain` found.
struct CheckReport {
  /// Only `check` gives a verdict.
  bool checks_budgets = false;
  bool explains_all = false;
  /// The configuration file, if one was read.
  std::filesystem::path config;
  Measurement measurement;
  Findings findings;
  std::vector<DeclaredFusion> fusions;
  std::vector<DeclaredSpecialization> specializations;
};

/// A kernel that does not start is a finding, and leaves the verdicts of the others.
CheckReport check_objects(const CheckRequest& request, const Frontend& frontend);

// Reports for other tools. Names and logs come from the objects' author, and stay text in each.

/// The columns of veristat that bpftrim measures, with a row for each load. With several kernels or configurations,
/// two more columns name them.
std::string to_csv(const Measurement& measurement);

/// A suite for each object, with a case for each load, and a suite for the findings that are about no program.
std::string to_junit(const Measurement& measurement, const Findings& findings);

}  // namespace bpftrim
