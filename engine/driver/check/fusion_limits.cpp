#include "driver/check/fusion_limits.h"

#include <fmt/core.h>

#include <algorithm>

#include "driver/check/excess.h"
#include "driver/setup_plan.h"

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

/// The program of an input that has this name in the linked object.
std::optional<std::size_t> program_linked_as(const Object& input, const NewNames& renamed, const std::string& name) {
  const std::vector<Function>& functions = input.functions();
  const auto found = std::ranges::find_if(functions, [&](const Function& function) {
    return function.is_program && (renamed.contains(function.name) ? renamed.at(function.name) : function.name) == name;
  });
  return found == functions.end() ? std::nullopt : std::optional<std::size_t>(found - functions.begin());
}

void require_same_loads(const std::vector<NamedObject>& inputs, const LinkedObject& linked, Kernel& kernel,
                        const NamedSetup& named) {
  const std::vector<std::size_t> programs = Input::of({}, {}, linked.object).programs();
  const std::vector<LoadResult> verdicts = kernel.load(linked.object, programs, named.setup);
  for (std::size_t i = 0; i < programs.size(); ++i) {
    if (verdicts[i].loaded || verdicts[i].is_unanswered) continue;
    for (std::size_t input = 0; input < inputs.size(); ++input) {
      const Object& object = inputs[input].object;
      const NewNames& renamed = linked.renamed[input];
      const auto own = program_linked_as(object, renamed, linked.object.functions()[programs[i]].name);
      if (!own || !kernel.load(object, {*own}, before_linking(named.setup, renamed)).front().loaded) continue;
      throw InputError(fmt::format("{}: {} loads from its own object, but once the objects are linked, {}",
                                   inputs[input].name, object.functions()[*own].name,
                                   refusal_by(kernel, named, verdicts[i].reason)));
    }
  }
}

}  // namespace

void require_loads_after_linking(const std::vector<NamedObject>& inputs, const LinkedObject& linked,
                                 const Kernels& kernels, const std::vector<NamedSetup>& setups) {
  if (kernels.empty() || linked.object.bytes() == inputs.front().object.bytes()) return;
  for (const NamedSetup& named : plan_setups(linked.object, setups)) {
    for (const std::unique_ptr<Kernel>& kernel : kernels) require_same_loads(inputs, linked, *kernel, named);
  }
}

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
