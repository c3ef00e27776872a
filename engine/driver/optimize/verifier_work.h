#pragma once

#include <stop_token>
#include <vector>

#include "driver/kernel_check.h"
#include "driver/optimize/agenda.h"
#include "passes/search.h"

// What `optimize` does about the verifier's work: under `--goal verifier` for every program, and under any goal for
// those that a kernel refuses for its limit.

namespace bpftrim {

enum class GaugeUse : std::uint8_t {
  /// For the loads that a kernel still refuses for its limit.
  Repair,
  /// For the loads that it accepts. Under other goals than the verifier, they only keep a repair from being undone.
  Search,
  /// For the steps that remove calls, which must keep the stock kernels within their bound, asked or not.
  Calls,
};

/// Gives each function of such a program a `WorkGauge`, and takes those of all others away. The gauge has the loads of
/// `check` whose count the model gets about right. Without a check, the model stands in for the stock kernels.
void attach_gauges(const Input& input, const std::vector<GroupWork*>& groups, const KernelCheck* check,
                   const Kernels& kernels, const std::vector<NamedSetup>& named, GaugeUse use);

/// Lands steps on functions with a gauge for repair until the model is below the limit, whatever they cost in size and
/// time. One that does not get there keeps none. `refit` attaches the gauges anew, to the code as it then is.
void bring_below_work_limit(const std::vector<FunctionHistory*>& functions, const std::function<void()>& refit,
                            VerdictCache& verdicts, std::size_t threads, const std::stop_token& stop);

/// The search of `--goal verifier`, until it finds no more or is stopped.
void cut_verifier_work(Search& search, const Agenda& agenda);

}  // namespace bpftrim
