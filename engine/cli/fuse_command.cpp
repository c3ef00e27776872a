#include <fmt/core.h>
#include <linux/bpf.h>

#include <algorithm>

#include "check/fusion_limits.h"
#include "cli/common.h"
#include "cli/fuse_output.h"
#include "cli/optimize_job.h"
#include "fuse/spelling.h"
#include "support/error.h"
#include "traffic/slot_dump.h"

namespace bpftrim {
namespace {

namespace fs = std::filesystem;

/// A.o, or A.o:PROGRAM. A file's own name may have a colon.
std::pair<fs::path, std::string> file_and_program(const fs::path& argument) {
  const std::string text = argument.string();
  const std::size_t colon = text.rfind(':');
  std::error_code ignored;
  if (colon == std::string::npos || fs::exists(argument, ignored)) return {argument, ""};
  if (colon == 0 || colon + 1 == text.size()) throw InputError(fmt::format("{}: expected A.o or A.o:PROGRAM", text));
  return {text.substr(0, colon), text.substr(colon + 1)};
}

/// Leaves each file once among the objects.
std::vector<ChainMember> take_members(Arguments& arguments) {
  std::vector<ChainMember> members;
  std::vector<fs::path> files;
  for (const fs::path& argument : arguments.objects) {
    const auto member = file_and_program(argument);
    std::error_code ignored;
    const auto is_it = [&](const fs::path& file) { return fs::equivalent(file, member.first, ignored); };
    members.push_back({static_cast<std::size_t>(std::ranges::find_if(files, is_it) - files.begin()), member.second});
    if (members.back().input == files.size()) files.push_back(member.first);
  }
  arguments.objects = std::move(files);
  return members;
}

/// Takes the dumps of program arrays out of the arguments. The others are for timing.
void take_slot_dumps(Arguments& arguments, const std::vector<NamedObject>& inputs, Fusion& fusion) {
  const std::size_t taken = std::erase_if(arguments.maps, [&](const std::string& dump) {
    const std::string name = dump.substr(0, dump.find('='));
    const auto owner = std::ranges::find_if(inputs, [&](const NamedObject& input) {
      return std::ranges::any_of(input.object.maps(), [&](const MapDefinition& map) {
        return map.name == name && map.shape.type == BPF_MAP_TYPE_PROG_ARRAY;
      });
    });
    if (owner == inputs.end() && arguments.goal != "latency")
      throw InputError(fmt::format("--map {}: is no program array, and other maps need --goal latency", name));
    if (owner == inputs.end()) return false;
    if (name.size() + 1 >= dump.size()) throw InputError(fmt::format("--map {}: expected NAME=DUMP.json", dump));
    if (arguments.programs.empty()) {
      throw InputError(fmt::format(
          "--map {}: a dump has only the ids of programs; add --programs with what `bpftool prog show -j` prints",
          name));
    }
    add_slot_dump(fusion, name, dump.substr(name.size() + 1), arguments.programs, owner->object);
    return true;
  });
  if (taken == 0 && !arguments.programs.empty()) throw InputError("--programs is for a --map of a program array");
}

std::vector<Input> as_inputs(const Arguments& arguments, const FusedObject& fused) {
  return {Input::of(arguments.output, arguments.output.filename().string(), fused.object)};
}

ExitCode run_fusion(Arguments arguments, Fusion fusion) {
  for (const std::string& text : arguments.slots)
    parse_flag("--slot", [&] { fusion.slots.push_back(parse_filled_slot(text)); });
  for (const std::string& text : arguments.replaceable)
    parse_flag("--replaceable", [&] { fusion.replaceable.push_back(parse_replaceable_slots(text)); });
  std::vector<NamedObject> inputs;
  for (Input& input : read_inputs(arguments.objects)) inputs.push_back({input.path.string(), std::move(input.object)});
  if (arguments.output.empty()) throw InputError("the name of the output is empty");
  check_outputs(arguments, {arguments.output});
  take_slot_dumps(arguments, inputs, fusion);

  // Whatever is wrong with the inputs or the flags is found before a kernel is started.
  const RunObstacle none = [](const FusedObject&, const FusionReport::Run&) { return std::optional<std::string>(); };
  const OptimizeJob job(arguments, as_inputs(arguments, fuse(inputs, fit_fusion(inputs, fusion, none))));
  const Kernels kernels = open_kernels(arguments.kernels);
  const KernelLimits limits = limits_of(to_text(job.options.settings.oldest_kernel));
  fusion = fit_fusion(inputs, fusion, load_obstacles(limits, kernels, job.options.setups));
  const FusedObject fused = fuse(inputs, fusion);

  OptimizeResult result = job.run(as_inputs(arguments, fused), kernels);
  write_file(arguments.output, result.objects.front());
  result.report.objects.front().output = arguments.output.string();
  publish(arguments, to_json(fusion, fused.report, result.report), to_table(fused.report, result.report));
  return kDone;
}

}  // namespace

ExitCode run_fuse_tail_calls(const Arguments& arguments) { return run_fusion(arguments, arguments.fusion); }

ExitCode run_fuse_chain(const Arguments& arguments) {
  Arguments own = arguments;
  Fusion fusion = arguments.fusion;
  fusion.kind = FusionKind::Chain;
  parse_flag("--hook", [&] { fusion.hook = parse_chain_hook(arguments.hook); });
  fusion.members = take_members(own);
  return run_fusion(std::move(own), std::move(fusion));
}

}  // namespace bpftrim
