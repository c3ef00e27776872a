#pragma once

#include <functional>

#include "passes/fuse/fuse.h"
#include "proof/splice/tail_graph.h"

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
  /// The program that was next when the stage had reached its length.
  std::optional<std::size_t> cut_before;
};

/// How the reason starts for a call that stays only because others do.
constexpr std::string_view kMayReachLimit = "runs that also make real tail calls may reach the limit of 33";

/// What becomes of one tail call.
struct SitePlan {
  std::map<std::uint32_t, std::size_t> jumps;
  /// Whether the other indices go to the kernel. If not, they fall through.
  bool stays_real = false;

  [[nodiscard]] bool is_untouched() const { return stays_real && jumps.empty(); }
};

SitePlan plan_site(const TailGraph& graph, const Stage& stage, std::size_t function, const TailSite& site);

/// Whether `test` holds of the plan for one of the stage's tail calls.
bool any_site(const TailGraph& graph, const Stage& stage, const std::function<bool(const SitePlan&)>& test);
/// Whether it still makes a tail call, itself or in a subprogram.
bool makes_real_calls(const TailGraph& graph, const Stage& stage);

/// As much as can be fused into `head`, in at most `length` functions, if runs begin there.
Stage plan_stage(const TailGraph& graph, std::size_t head, std::size_t length, const Fusion& fusion);

/// Adds the slots that the stage fixes, and the calls that it keeps.
void report_stage(const TailGraph& graph, const Stage& stage, const Fusion& fusion, FusionReport& report);

}  // namespace bpftrim
