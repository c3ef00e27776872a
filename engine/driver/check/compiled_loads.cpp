#include "driver/check/compiled_loads.h"

#include <fmt/core.h>

#include <algorithm>

#include "driver/check/excess.h"
#include "driver/setup_plan.h"

namespace bpftrim {

CompiledLoads::CompiledLoads(const Input& input, KernelLimits limits, const Kernels& kernels,
                             const std::vector<NamedSetup>& setups)
    : input_(input), programs_(input.programs()), limits_(limits) {
  if (kernels.empty()) return;
  for (const NamedSetup& named : plan_setups(input.object, setups)) {
    for (const std::unique_ptr<Kernel>& kernel : kernels)
      loads_.push_back({kernel.get(), named, kernel->load(input.object, programs_, named.setup)});
  }
}

std::vector<std::size_t> CompiledLoads::unloadable() const {
  std::vector<std::size_t> programs;
  for (std::size_t i = 0; i < programs_.size() && !loads_.empty(); ++i) {
    if (std::ranges::none_of(loads_, [&](const Load& load) { return load.verdicts[i].loaded; }))
      programs.push_back(programs_[i]);
  }
  return programs;
}

std::optional<std::string> CompiledLoads::obstacle(const Object& changed) const {
  const Input result = Input::of({}, {}, changed);
  std::vector<std::size_t> twins;
  for (const std::size_t program : programs_) {
    twins.push_back(input_.index_in(changed, program));
    const auto excess = excess_of(result, {twins.back()}, limits_);
    if (excess && !excess_of(input_, {program}, limits_))
      return fmt::format("{}: {}", input_.function(program).name, *excess);
  }
  for (const Load& load : loads_) {
    const std::vector<LoadResult> verdicts = load.kernel->load(changed, twins, load.named.setup);
    for (std::size_t i = 0; i < twins.size(); ++i) {
      if (!load.verdicts[i].loaded || verdicts[i].is_unanswered || loads_alike(load.verdicts[i], verdicts[i])) continue;
      const std::string reason = verdicts[i].loaded ? "it loads only as another type" : verdicts[i].reason;
      return fmt::format("{}: {}", input_.function(programs_[i]).name, refusal_by(*load.kernel, load.named, reason));
    }
  }
  return std::nullopt;
}

}  // namespace bpftrim
