#include "check/fusion_limits.h"

#include <algorithm>

#include "check/excess.h"
#include "pipeline/setup_plan.h"

namespace bpftrim {
namespace {

/// The programs of an object that are, or that call, one of some functions.
struct Users {
  Input input;
  std::vector<std::size_t> programs;

  Users(const Object& object, const std::vector<std::string>& names) : input(Input::of({}, {}, object)) {
    const auto is_named = [&](std::size_t index) { return std::ranges::count(names, input.function(index).name) > 0; };
    std::ranges::copy_if(input.programs(), std::back_inserter(programs),
                         [&](std::size_t program) { return std::ranges::any_of(input.reach(program), is_named); });
  }

  [[nodiscard]] std::optional<std::string> refusal(Kernel& kernel, const LoadSetup& setup) const {
    for (const LoadResult& verdict : kernel.load(input.object, programs, setup)) {
      if (!verdict.loaded) return verdict.reason;
    }
    return std::nullopt;
  }
};

}  // namespace

RunObstacle load_obstacles(KernelLimits limits, const Kernels& kernels, std::vector<NamedSetup> setups) {
  return [limits, &kernels, setups = std::move(setups)](const FusedObject& fused,
                                                        const FusionReport::Run& run) -> std::optional<std::string> {
    const Users result(fused.object, {run.name});
    const Users members(fused.unfused, run.members);
    auto excess = excess_of(result.input, result.programs, limits);
    if (excess && !excess_of(members.input, members.programs, limits)) return excess;
    for (const NamedSetup& named : kernels.empty() ? std::vector<NamedSetup>{} : plan_setups(fused.object, setups)) {
      for (const std::unique_ptr<Kernel>& kernel : kernels) {
        const auto reason = result.refusal(*kernel, named.setup);
        if (reason && !members.refusal(*kernel, named.setup)) return refusal_by(*kernel, named, *reason);
      }
    }
    return std::nullopt;
  };
}

}  // namespace bpftrim
