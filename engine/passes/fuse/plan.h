#pragma once

#include <functional>
#include <variant>

#include "passes/fuse/fuse.h"
#include "proof/splice/checker.h"

// The proposer of fusions, of which nothing is trusted. A plan says which tail calls become jumps, the splicer makes
// the code, and proof/splice decides.

namespace bpftrim {

/// A function with the programs that its tail calls are to jump to.
struct Stage {
  enum class Scope : std::uint8_t {
    AllCalls,
    /// Of the first function's own calls, only those after which a run provably stays within the limit.
    BoundedCalls,
    NoCalls,
  };
  /// The first is entered. Each other comes after one that calls it.
  std::vector<std::size_t> functions;
  Scope scope = Scope::AllCalls;
  bool counts = false;
  /// Whether calls that can name an empty slot stay, since kernels disagree on whether they count.
  bool keeps_empty_calls = false;
  /// Whether the slots are known only while the guard is on.
  bool guards_slots = false;
  /// If the run is split, the first program that it leaves out.
  std::optional<std::size_t> cut_before;
};

/// How the reason starts for a call that stays only because others do.
constexpr std::string_view kMayReachLimit = "runs that also make real tail calls may reach the limit of 33";

/// What becomes of one tail call.
struct SitePlan {
  std::map<std::uint32_t, std::size_t> jumps;
  /// Whether the other indices go to the kernel. If not, they fall through.
  bool stays_real = false;
  /// Whether all indices go to the kernel while the guard is off.
  bool tests_guard = false;

  [[nodiscard]] bool is_untouched() const { return stays_real && jumps.empty(); }
};

SitePlan plan_site(const TailGraph& graph, const Stage& stage, std::size_t function, const TailSite& site);

/// Whether `test` holds of the plan for one of the stage's tail calls.
bool any_site(const TailGraph& graph, const Stage& stage, const std::function<bool(const SitePlan&)>& test);
/// Whether it may still make a tail call, itself or in a subprogram. Code that cannot be read may.
bool makes_real_calls(const TailGraph& graph, const Stage& stage);

/// As much as can be fused into `head`, in at most `length` functions, if runs begin there.
Stage plan_stage(const TailGraph& graph, std::size_t head, std::size_t length, const Fusion& fusion);

/// Adds the slots that the stage fixes, and the calls that it keeps.
void report_stage(const TailGraph& graph, const Stage& stage, const Fusion& fusion, FusionReport& report);

/// One function to be made, with a stage for each member of its goal.
struct RunPlan {
  SpliceGoal goal;
  std::vector<Stage> stages;

  /// The number of places after which it could be split: the members of a chain, or else the stage's functions.
  [[nodiscard]] std::size_t length() const { return goal.rule ? stages.size() : stages.front().functions.size(); }
};

struct FusionPlan {
  FusionGoal goal;
  std::vector<RunPlan> runs;
  /// All but its runs.
  FusionReport report;
};

/// Throws InputError for what cannot be fused.
FusionPlan plan_fusion(const std::vector<NamedObject>& inputs, const Fusion& fusion);

/// By piece, the offsets from its frame pointer of the 8-byte slots that are set to zero before it starts.
using ClearedSlots = std::map<std::size_t, std::set<int>>;

/// Proposes a function that behaves as the run's goal. The string says why the stages do not fit one function.
std::variant<Splice, std::string> make_splice(const TailGraph& graph, const RunPlan& run, bool has_spare = false,
                                              const ClearedSlots& cleared = {});

struct MadeRun {
  ProvedRun proved;
  int checks_removed = 0;
};

/// Splices a run, removes what its members repeat unless the fusion forbids that, and has both proved. The string says
/// why the run does not fit one function.
std::variant<MadeRun, std::string> make_run(const FusionGoal& goal, const RunPlan& run, Solver& solver);

}  // namespace bpftrim
