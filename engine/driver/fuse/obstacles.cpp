#include <fmt/core.h>

#include <algorithm>

#include "driver/fuse/fusion_job.h"
#include "driver/limits.h"
#include "driver/selection.h"

namespace bpftrim {
namespace {

/// The programs that are, or that call, one of some functions.
std::vector<std::size_t> users_of(const Input& input, const std::vector<std::string>& names) {
  const auto is_named = [&](std::size_t index) { return std::ranges::count(names, input.function(index).name) > 0; };
  std::vector<std::size_t> programs = input.programs();
  std::erase_if(programs, [&](std::size_t program) { return std::ranges::none_of(input.reach(program), is_named); });
  return programs;
}

using NewNames = std::map<std::string, std::string>;

/// The setup for an input that comes to the same as `setup` does for the linked object.
LoadSetup before_linking(LoadSetup setup, const NewNames& renamed) {
  for (const auto& [old_name, new_name] : renamed) {
    setup.globals.erase(old_name);
    if (const auto value = setup.globals.extract(new_name)) setup.globals.emplace(old_name, value.mapped());
    std::erase_if(setup.types, [&name = old_name](const TypeOverride& choice) { return choice.pattern == name; });
    for (TypeOverride& choice : setup.types) {
      if (choice.pattern == new_name) choice.pattern = old_name;
    }
  }
  return setup;
}

void require_same_loads(const NamedObject& input, const NewNames& renamed, const Object& linked,
                        const LoadTarget& target) {
  std::vector<std::size_t> own;
  std::vector<std::size_t> twins;
  for (const std::size_t program : Input::of({}, {}, input.object).programs()) {
    const std::string& name = input.object.functions()[program].name;
    const auto twin =
        std::ranges::find(linked.functions(), renamed.contains(name) ? renamed.at(name) : name, &Function::name);
    if (twin == linked.functions().end() || !twin->is_program) continue;
    own.push_back(program);
    twins.push_back(twin - linked.functions().begin());
  }
  if (!target.applies()) return;
  std::vector<LoadResult> before = target.kernel->load(input.object, own, before_linking(target.named.setup, renamed));
  const std::vector<LoadResult> after = target.load(linked, twins);
  for (std::size_t i = 0; i < own.size(); ++i) {
    // An inner map is guessed among the maps of an object, so its name says nothing about another object.
    before[i].inner_map = after[i].inner_map;
    if (const auto reason = objection_to(after[i], before[i], VerifierWork::MayGrow)) {
      throw InputError(fmt::format("{}: {} loads from its own object, but once the objects are linked, {}", input.name,
                                   input.object.functions()[own[i]].name, target.refusal(*reason)));
    }
  }
}

}  // namespace

void require_loads_after_linking(const std::vector<NamedObject>& inputs, const FusedObject& fused,
                                 const Kernels& kernels, const std::vector<NamedSetup>& setups) {
  if (fused.unfused.bytes() == inputs.front().object.bytes()) return;
  for (const LoadTarget& target : plan_targets(fused.unfused, kernels, setups)) {
    for (std::size_t i = 0; i < inputs.size(); ++i)
      require_same_loads(inputs[i], fused.renamed[i], fused.unfused, target);
  }
}

RunObstacle load_obstacles(KernelVersion oldest, const Kernels& kernels, std::vector<NamedSetup> setups) {
  return [oldest, &kernels, setups = std::move(setups)](const FusedObject& fused,
                                                        const FusionReport::Run& run) -> std::optional<std::string> {
    // A run that counts its calls may be a loop, which verifiers accept only since Linux 5.3.
    if (run.counts_calls && oldest < KernelVersion{5, 3})
      return "a count of tail calls needs --min-kernel 5.3, for its loop";
    const Input before = Input::of({}, {}, fused.unfused);
    const Input after = Input::of({}, {}, fused.object);
    const std::vector<std::size_t> members = users_of(before, run.members);
    const std::vector<std::size_t> results = users_of(after, {run.name});
    const KernelLimits limits = limits_of(to_text(oldest));
    if (auto excess = excess_of(after, results, limits); excess && !excess_of(before, members, limits)) return excess;
    const std::vector<LoadTarget> targets = plan_targets(after.object, kernels, setups);
    const LoadBaseline baseline(before.object, members, targets);
    if (const std::vector<std::size_t> refused = baseline.unloadable(); !refused.empty()) {
      const std::string& name = before.function(refused.front()).name;
      // Fusing assumes that the members are safe, and may have dropped the access for which one is refused.
      if (LoadBaseline(after.object, results, targets).unloadable().empty())
        return fmt::format("no kernel loads {}, and fusing would hide that", name);
      const auto loads = [&](std::size_t program) { return std::ranges::count(refused, program) == 0; };
      if (std::ranges::any_of(users_of(before, {run.name}), loads))
        return fmt::format("no kernel loads {}, and {} would be refused with it", name, run.name);
    }
    return baseline.objection_to_fused(after.object, results);
  };
}

bool disagree_on_empty_calls(KernelVersion oldest, const Kernels& kernels) {
  constexpr KernelVersion kFirstWithFreeCalls{6, 12};
  return oldest < kFirstWithFreeCalls ||
         std::ranges::any_of(
             kernels,
             [&](const std::unique_ptr<Kernel>& kernel) {
               return version_of_release(kernel->release()).value_or(KernelVersion{0, 0}) < kFirstWithFreeCalls;
             });
}

}  // namespace bpftrim
