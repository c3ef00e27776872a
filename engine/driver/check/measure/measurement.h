#pragma once

#include <functional>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "driver/check/measure/coverage.h"
#include "driver/check/measure/dependents.h"
#include "driver/check/measure/explanation.h"
#include "driver/check/measure/workload_run.h"
#include "driver/limits.h"
#include "driver/report.h"
#include "formats/config/budget.h"

namespace bpftrim {

/// In `Load::rodata`: the verifier knows none of the section's values.
constexpr std::string_view kUnknownValues = "unknown";

/// What messages and expected failures call a load with other values, such as ".rodata unknown".
inline std::string rodata_name(const std::string& values) { return ".rodata " + values; }

/// In what a saved report was measured otherwise than this run. Each makes more of its figures useless.
enum class Mismatch : std::uint8_t { None, Processor, Release, Engine };

/// "processor", "kernel release" or "version of bpftrim".
std::string_view name_of(Mismatch mismatch);

/// Whether a figure may differ for that reason alone.
bool spoils(Mismatch mismatch, Metric metric);

/// One kernel's verdict on one program under one load configuration.
struct Load {
  std::string kernel;
  std::string configuration;
  /// Empty, unless `.rodata` is not as the configuration has it: "unknown", or other values such as "v6=1,mode=2".
  std::string rodata;
  LoadResult result;
  /// That of the deepest call chain, with each frame rounded as this kernel does.
  int stack_bytes = 0;
  /// The configuration sets nothing for this object that the default does not, so this is a copy of that load.
  bool repeats_default = false;
  /// The values in `rodata` are those of another configuration, whose own load answers for this one.
  bool is_configured = false;
  std::optional<Explanation> explanation;
  /// Only for a load of the base.
  Mismatch mismatch = Mismatch::None;

  /// Whether the program loads, and the figure can be compared with one of this run.
  [[nodiscard]] bool gives(Metric metric) const { return result.loaded && !spoils(mismatch, metric); }
};

/// What is kept of a program in order to compare another build with it. All figures include its subprograms.
struct Figures {
  int slots = 0;
  /// The frames of its deepest chain of calls, as the code uses them.
  int stack_bytes = 0;
  /// The maps that its code names.
  int maps = 0;
  std::string fingerprint;
  /// It stays the same when data only moves, and covers the program's own strings. Older saved reports lack it.
  std::string movable_fingerprint;
  /// By a digest of each source line's file name and text, which stays the same when the line moves.
  std::map<std::string, int> line_slots;
  std::vector<Load> loads;
  /// The loads with other values in `.rodata`. A saved report may not tell whether there would have been any.
  std::optional<std::vector<Load>> rodata_loads;
  std::vector<WorkloadRun> runs;
  /// Nothing if no kernel was asked, or none of those that load it tells what it walked.
  std::optional<CodeCoverage> coverage;

  /// What the loads that pass a test walked, also those with other values in `.rodata`.
  [[nodiscard]] std::vector<SlotRange> walked(const std::function<bool(const Load&)>& counts) const;
  /// Whether the two differ at most in where their data lies. A verifier may still tell them apart.
  [[nodiscard]] bool has_code_of(const Figures& other) const;
  [[nodiscard]] std::span<const Load> switch_loads() const;
  /// The load on the same kernel and under the same configuration, or null.
  [[nodiscard]] const Load* counterpart(const Load& other) const;
};

enum class SinceBase : std::uint8_t { Unchanged, Changed, New };

struct LineGrowth {
  SourceLine source;
  int slots = 0;
  int base_slots = 0;
};

/// A budget, where it applies to a program. The names are empty where they make no difference.
struct BudgetUse {
  Budget budget;
  std::string kernel;
  std::string configuration;
  std::string workload;
};

/// How one budget fares on one program.
struct Judgement {
  BudgetUse use;
  /// Whole numbers, except for the means over a workload and for coverage, which is in percent.
  double value = 0;
  double allowed = 0;
  /// The measurement does not show that the figure is more than allowed.
  bool is_within_noise = false;
  /// It does not hold, and the user has accepted that growth.
  bool is_accepted = false;

  [[nodiscard]] bool holds() const {
    return use.budget.metric == Metric::Coverage ? value >= allowed : value <= allowed || is_within_noise;
  }
};

/// What patterns know a program by.
struct ProgramName {
  /// As in `MeasuredObject`.
  std::string input;
  std::string object;
  std::string name;
  std::string section;
};

struct MeasuredProgram {
  std::string name;
  std::string section;
  int isa = 1;
  Figures figures;
  std::vector<StackFrame> frames;
  /// It reaches a function that cannot be decoded, whose stack and maps are not counted.
  bool is_partial = false;
  /// Its first line.
  std::optional<SourceLine> source;
  /// With the keys of `Figures::line_slots`.
  std::map<std::string, SourceLine> lines;
  /// The workloads that select it, whether or not it was run, each with its load configuration.
  std::map<std::string, std::string> workloads;

  // These are set by the comparison with a base.
  std::optional<SinceBase> change;
  std::optional<Figures> base;
  /// Which of the base's objects it was in.
  std::size_t base_object = 0;
  /// Set if it had another name, section or object in the base.
  std::optional<ProgramName> former;
  /// The lines that take more slots than in the base, the greatest growth first.
  std::vector<LineGrowth> growth;

  /// Only if some load of it fails.
  Dependents dependents;

  /// These are set by the budget check.
  std::vector<Judgement> judgements;
  std::vector<BudgetUse> unjudged;

  /// The verified instructions of the base on the same kernel and under the same configuration, if it loads there.
  [[nodiscard]] std::optional<std::int64_t> base_work(const Load& load) const;
  /// How many more one of its loads takes. Zero unless both load.
  [[nodiscard]] std::int64_t work_growth(const Load& load) const;
};

struct MeasuredObject {
  /// As the user wrote it.
  std::string input;
  /// As in `Input::name`.
  std::string name;
  int slots = 0;
  /// What it was compiled for. Null for any.
  const Machine* machine = nullptr;
  std::vector<MeasuredProgram> programs;
  /// The programs that `--program` leaves out. Patterns may still match them.
  std::vector<MeasuredProgram> unselected;
  std::vector<SkippedFunction> skipped;
  /// Why its namesake in the base cannot be read, if so. Its programs are then neither new nor compared.
  std::string base_problem;
};

struct RemovedProgram {
  std::string object;
  std::string name;
  int slots = 0;
};

struct BaseComparison {
  std::string path;
  /// Those that the base's figures come from.
  std::vector<KernelName> kernels;
  /// How many of the objects the base has too, or has programs of.
  int shared_objects = 0;
  /// Of the objects of the base, without those that this run merely leaves out.
  int slots = 0;
  std::vector<RemovedProgram> removed;
  /// The base is a saved report, and its objects would have been loaded or run in a way that it does not record.
  bool lacks_loads = false;
  /// As in `Measurement::engine`.
  std::string engine;
};

struct Measurement {
  std::vector<MeasuredObject> objects;
  std::vector<KernelName> kernels;
  std::vector<std::string> configurations;
  /// By the name of each configuration, a digest of what it sets.
  std::map<std::string, std::string> configuration_digests;
  std::optional<BaseComparison> base;
  /// The version of bpftrim that measured.
  std::string engine;

  [[nodiscard]] const KernelName& kernel_of(const Load& load) const;
};

std::string_view name_of(SinceBase change);

/// The sums over the programs that have a coverage.
CodeCoverage total_coverage(const Measurement& measurement);

/// The key of a line in `Figures::line_slots`.
std::string line_key(const SourceLine& source);

/// How much of the code behind `.rodata` switches a kernel is shown, beyond the load configurations.
enum class SwitchLoads : std::uint8_t {
  None,
  /// One load with the settings unknown, which is kept if it succeeds.
  Unknown,
  /// Where that is refused, also loads with other values.
  All,
};

/// What is asked of the kernels. The default is a verdict on all that `check` judges.
struct LoadPlan {
  /// The programs to load. The others get their static figures only. If it is empty, all are loaded.
  std::function<bool(const ProgramName&)> selects;
  /// The verifier's work is counted by instruction, and the code behind `.rodata` switches is left alone.
  bool counts_work = false;
  SwitchLoads switch_loads = SwitchLoads::All;
  /// The object whose kernels are asked, if that is not the one which is measured.
  const MeasuredObject* twin = nullptr;
};

/// Loads the programs on every kernel that takes them, under every setup for it, of which the first is the default.
MeasuredObject measure(const Input& input, const Kernels& kernels, const std::vector<NamedSetup>& setups,
                       const LoadPlan& plan = {});
Measurement measure(const std::vector<Input>& inputs, const Kernels& kernels, const std::vector<NamedSetup>& setups,
                    const LoadPlan& plan = {});

/// Shows a kernel the code that the values in `.rodata` switch off. `setups` are those of the ordinary loads of
/// `programs`, and `verdicts` has a row of those for each. Returns the further loads of each program.
std::vector<std::vector<Load>> load_behind_switches(Kernel& kernel, const Input& input,
                                                    const std::vector<std::size_t>& programs,
                                                    const std::vector<NamedSetup>& setups,
                                                    const std::vector<std::vector<Load>>& verdicts, SwitchLoads extent);

/// Whether such a load is refused for a reason that says nothing against the code behind the switches.
bool is_inconclusive(const Load& load);

/// Whether one `Load::rodata` sets all that another does, and perhaps more.
bool includes_values(const std::string& whole, const std::string& part);

}  // namespace bpftrim
