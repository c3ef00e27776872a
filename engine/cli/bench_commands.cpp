#include "cli/command_line.h"
#include "cli/reports.h"
#include "formats/cost_file.h"
#include "support/error.h"

namespace bpftrim {
namespace {

struct BenchFlags {
  BenchRequest request;
  FilePaths objects;
};

ExitCode run_bench(BenchFlags flags, const Console& console) {
  if (flags.objects.size() != 2) throw InputError("bench takes two objects, the old and the new; see --help");
  flags.request.before = flags.objects[0];
  flags.request.after = flags.objects[1];
  console.publish(bench_files(flags.request, console.frontend()));
  return kDone;
}

void add_bench(CommandLine& line) {
  const auto flags = std::make_shared<BenchFlags>();
  BenchRequest& request = flags->request;
  const auto run = [flags](const Console& console) { return run_bench(*flags, console); };
  CLI::App& parser = line.add("bench", "Time two builds of an object against each other",
                              "bench build/filter.bpf.o trimmed/filter.bpf.o --packets traffic.pcap", run);
  add_value(parser, "objects", "OLD.o NEW.o", flags->objects, "The old object, then the new one")
      ->required()
      ->expected(2);
  add_value(parser, "--program", "PATTERN", request.program, "Only the programs whose name or section matches");
  add_traffic(parser, request.traffic, request.costs);
  add_constants(parser, request.globals, "Both versions run with this value of a global variable");
  line.add_project(parser, request.project);
}

void add_profile(CommandLine& line) {
  const auto output = std::make_shared<std::filesystem::path>();
  const auto run = [output](const Console& console) {
    console.publish(write_cost_profile(*output));
    return kDone;
  };
  CLI::App& parser =
      line.add("profile", "Time each class of instruction on this machine's kernel", "profile -o costs.json", run);
  add_value(parser, "-o,--output", "COSTS.json", *output, "The cost profile")->required();
}

}  // namespace

void add_bench_commands(CommandLine& line) {
  add_bench(line);
  add_profile(line);
}

}  // namespace bpftrim
