#include "driver/specialize/tail_calls.h"

#include <fmt/core.h>
#include <linux/bpf.h>

#include <algorithm>

#include "proof/splice/program_arrays.h"
#include "workload/bench.h"
#include "workload/map_dump.h"

namespace bpftrim {
namespace {

/// Three quarters of the reach of a jump. The specializer leaves a function alone whose jumps would be too far.
constexpr int kMostFusedSlots = 24'576;

/// Removes the items for which `test` holds, and returns them.
template <class Test>
std::vector<std::string> take_those(std::vector<std::string>& items, Test test) {
  std::vector<std::string> taken;
  std::ranges::copy_if(items, std::back_inserter(taken), test);
  std::erase_if(items, test);
  return taken;
}

void refuse_idle_promises(const Fusion& fusion) {
  const char* flag = fusion.assumes_depth         ? "--assume-depth"
                     : fusion.assumes_empty_slots ? "--assume-empty-slots"
                     : fusion.counts_empty_slots  ? "--count-empty-slots"
                                                  : nullptr;
  if (flag != nullptr)
    throw InputError(fmt::format("{} is for fusing, which needs a program array that --frozen names", flag));
}

}  // namespace

DeclaredTailCalls take_tail_calls(DeclaredSpecialization& declared, const Input& input,
                                  const std::filesystem::path& output, const SearchRequest& search) {
  const auto is_array = [&](const std::string& name) {
    return std::ranges::any_of(input.object.maps(), [&](const MapDefinition& map) {
      return map.name == name && map.shape.type == BPF_MAP_TYPE_PROG_ARRAY;
    });
  };
  const std::vector<std::string> frozen = take_those(declared.frozen, is_array);
  const std::vector<std::string> dumps =
      take_those(declared.maps, [&](const std::string& dump) { return is_array(split_dump_argument(dump).map); });
  const std::vector<ProgramArray> arrays = program_arrays(input.object, declared.fusion);
  for (const std::string& entry : declared.fusion.entries)
    with_subject("--entry", [&] { program_named(input.object, entry); });
  if (frozen.empty()) refuse_idle_promises(declared.fusion);
  if (frozen.empty() && dumps.empty() && declared.programs.empty()) return {declared.fusion.slots};

  FusionJob job({.inputs = {declared.object}, .fusion = declared.fusion, .maps = dumps, .programs = declared.programs},
                output, search);
  Fusion& fusion = job.record.programs.value();
  if (frozen.empty()) return {fusion.slots};
  for (const ProgramArray& array : arrays) {
    if (std::ranges::count(frozen, array.name) == 0) fusion.replaceable.push_back({array.name});
  }
  return {fusion.slots, std::move(job)};
}

std::optional<std::string> lack_of_room(const FusedObject& /*fused*/, const FusionReport::Run& run) {
  if (run.members.size() < 2 || run.slots_after <= kMostFusedSlots) return std::nullopt;
  return fmt::format("its {} slots leave no room for fast paths within the reach of a jump", run.slots_after);
}

std::vector<std::string> programs_to_run(const DeclaredSpecialization& declared, const Object& object,
                                         const Workload& workload) {
  std::vector<std::size_t> programs;
  if (!declared.program.empty()) {
    for (const ProgramPair& pair : pair_programs(object, object, declared.program).pairs)
      programs.push_back(pair.before.program);
  } else {
    for (const std::string& entry : declared.fusion.entries) programs.push_back(program_named(object, entry));
    if (programs.empty()) programs = entry_programs(object, workload);
  }
  std::vector<std::string> names;
  for (const std::size_t program : std::set(programs.begin(), programs.end()))
    names.push_back(object.function(program).name);
  return names;
}

}  // namespace bpftrim
