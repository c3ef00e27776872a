#include "pipeline/stats.h"

#include <algorithm>

#include "model/typed_code.h"

namespace bpftrim {
namespace {

class StackDepths {
 public:
  explicit StackDepths(const Input& input) : input_(input) {}

  int deepest_from(std::size_t index) {
    // The entry is made first, so that recursion, which no kernel loads, comes to an end.
    const auto [entry, is_new] = depths_.try_emplace(index, 0);
    if (!is_new) return entry->second;
    const Function& function = input_.function(index);
    int below = 0;
    for (const std::size_t callee : function.callees) below = std::max(below, deepest_from(callee));
    const int own = function.untouchable
                        ? 0
                        : TypedCode(function.code, std::make_shared<Environment>(function.environment)).stack_depth();
    return entry->second = own + below;
  }

 private:
  const Input& input_;
  std::map<std::size_t, int> depths_;
};

StatsReport::Program measure_program(const Input& input, std::size_t index, StackDepths& depths) {
  StatsReport::Program program{.name = input.function(index).name,
                               .section = input.function(index).section,
                               .stack_bytes = depths.deepest_from(index)};
  std::set<std::string> maps;
  for (const std::size_t reached : input.reach(index)) {
    const Function& function = input.function(reached);
    program.slots += function.slots;
    program.isa = std::max(program.isa, isa_level(function.code));
    for (const Reference& reference : function.environment.references) {
      if (reference.kind == RefKind::Map) maps.insert(reference.name);
    }
  }
  program.maps = maps.size();
  return program;
}

}  // namespace

StatsReport measure(const std::vector<Input>& inputs, const Kernels& kernels) {
  StatsReport report{.kernels = names_of(kernels)};
  for (const Input& input : inputs) {
    StatsReport::File& file = report.objects.emplace_back(
        StatsReport::File{.input = input.path.string(), .slots = input.slots(), .skipped = skipped_functions(input)});
    StackDepths depths(input);
    const std::vector<std::size_t> programs = input.programs();
    for (const std::size_t index : programs) file.programs.push_back(measure_program(input, index, depths));
    for (const auto& kernel : kernels) {
      const std::vector<LoadResult> results = kernel->load(input.object, programs);
      for (std::size_t i = 0; i < programs.size(); ++i) file.programs[i].verdicts.push_back(results.at(i));
    }
  }
  return report;
}

}  // namespace bpftrim
