#include "cli/command_line.h"
#include "cli/reports.h"
#include "proof/splice/spelling.h"
#include "support/error.h"

namespace bpftrim {
namespace {

void add_replay(CLI::App& parser, ReplayRequest& request) {
  add_value(parser, "--declared-in", "FILE", request.declared_in,
            "Accept only the fusions and specializations of this configuration, or none")
      ->check(not_empty());
  add_jobs(parser, request.threads);
}

void add_optimize(CommandLine& line) {
  const auto request = std::make_shared<OptimizeRequest>();
  const auto run = [request](const Console& console) {
    console.publish(optimize_files(*request, console.frontend()));
    return kDone;
  };
  CLI::App& parser = line.add("optimize", "Search for smaller code, prove it, and have kernels check it",
                              "optimize build/*.bpf.o -o trimmed --time 30 --rewrites bpftrim.rewrites", run);
  add_objects_and_output(parser, request->objects, request->output);
  line.add_search(parser, request->search, request->traffic, 60);
  add_run_conditions(parser, request->traffic);
  const auto read_shard = [request](const std::string& text) { request->search.options.shard = parse_shard(text); };
  add_parsed(parser, "--shard", "I/N", read_shard,
             "Search only the I-th of N shares of the functions; I is from 1 to N");
}

void add_apply(CommandLine& line) {
  const auto request = std::make_shared<ReplayRequest>();
  const auto run = [request](const Console& console) {
    console.publish(apply_rewrites(*request, console.frontend()));
    return kDone;
  };
  CLI::App& parser =
      line.add("apply", "Prove the steps of a rewrite file again and make them, with no search or kernel",
               "apply build/filter.bpf.o --rewrites bpftrim.rewrites -o build/filter.bpf.o", run);
  add_objects_and_output(parser, request->inputs, request->output);
  add_value(parser, "--rewrites", "FILE", request->rewrites, "The steps")->required();
  add_replay(parser, *request);
}

ExitCode run_verify(VerifyRequest request, const Console& console) {
  request.files.output = request.files.inputs.back();
  request.files.inputs.pop_back();
  const VerifyResult result = verify_files(request, console.frontend());
  std::visit([&](const auto& report) { console.publish(report); }, result.report);
  if (result.verdict == Outcome::Proved) return kDone;
  return result.verdict == Outcome::Differs ? kDiffers : kUndecided;
}

void add_verify(CommandLine& line) {
  const auto request = std::make_shared<VerifyRequest>();
  const auto run = [request](const Console& console) { return run_verify(*request, console); };
  CLI::App& parser = line.add("verify", "Prove that two objects do the same, or show an input on which they differ",
                              "verify build/filter.bpf.o trimmed/filter.bpf.o --rewrites bpftrim.rewrites", run);
  add_value(parser, "objects", "OLD... NEW", request->files.inputs,
            "The originals, then the result or the folder of results")
      ->required()
      ->expected(2, -1);
  add_value(parser, "--rewrites", "FILE", request->files.rewrites, "The steps between them, if optimize wrote any");
  add_value(parser, "--time", "SECONDS", request->seconds, "For the proofs without --rewrites; default: 60")
      ->check(seconds());
  add_repeatable(parser, "--allow", "RULE", request->allow, "Without --rewrites: atomic-add or merge-shared");
  add_profile_target(parser, request->arch, request->target);
  add_replay(parser, request->files);
}

struct SpecializeFlags {
  SpecializeRequest request;
  /// At most one.
  FilePaths objects;
  DeclaredSpecialization entry;
  TrafficFiles traffic;
  bool lists_sites = false;

  [[nodiscard]] bool describes_an_entry() const {
    return !(traffic.maps.empty() && traffic.packets.empty() && entry.frozen.empty() && entry.vouched.empty() &&
             entry.slack.empty() && entry.constants.empty() && entry.program.empty() && entry.unsampled.empty() &&
             entry.warm_ups.empty() && entry.fusion == Fusion{} && entry.programs.empty());
  }
};

DeclaredSpecialization entry_of(const SpecializeFlags& flags) {
  const std::filesystem::path& output = flags.request.output;
  if (flags.traffic.maps.empty() && flags.entry.constants.empty())
    throw InputError(
        fmt::format("there is nothing to specialize to; give --map or --set, or {}",
                    flags.entry.frozen.empty() ? "see the maps with --sites" : "only fuse with `fuse tail-calls`"));
  if (output.empty()) throw InputError("name the specialized object with -o");
  if (!is_file_name(output.filename().string()))
    throw InputError(fmt::format(R"(the output "{}" must name a file)", output.string()));
  DeclaredSpecialization entry = flags.entry;
  entry.object = flags.objects.front();
  entry.maps = flags.traffic.maps;
  entry.packets = flags.traffic.packets;
  return entry;
}

ExitCode run_specialize(SpecializeFlags flags, const Console& console) {
  if (flags.lists_sites) {
    if (flags.objects.empty() || !flags.request.output.empty() || flags.describes_an_entry())
      throw InputError("--sites takes an object, and neither an output nor what to specialize it to");
    console.publish(list_sites(flags.objects.front(), flags.request.search, console.frontend()));
    return kDone;
  }
  if (flags.objects.empty() && flags.describes_an_entry())
    throw InputError("name the object that these flags are for; declared specializations have their own");
  if (!flags.objects.empty()) flags.request.specialization = entry_of(flags);
  const SpecializeResult result = specialize_files(flags.request, console.frontend());
  if (result.disagreement) {
    warn(*result.disagreement + ". Nothing is written; please report this");
    return kDiffers;
  }
  console.publish(result);
  return kDone;
}

}  // namespace

void add_optimize_commands(CommandLine& line) {
  add_optimize(line);
  add_apply(line);
  add_verify(line);
}

void add_specialize_command(CommandLine& line) {
  const auto flags = std::make_shared<SpecializeFlags>();
  const auto run = [flags](const Console& console) { return run_specialize(*flags, console); };
  CLI::App& parser = line.add(
      "specialize", "Build the contents of maps into the code, under guards; by default as bpftrim.yml declares",
      "specialize router.bpf.o -o fast.bpf.o --map routes4=routes4.json --packets traffic.pcap", run);
  DeclaredSpecialization& entry = flags->entry;
  add_value(parser, "object", "IN.o", flags->objects, "A BPF object")->expected(0, 1);
  add_value(parser, "-o,--output", "OUT", flags->request.output,
            "The specialized object, or the folder for the declared ones");
  parser.add_flag("--sites", flags->lists_sites, "Only list what the programs do with each map");
  add_repeatable(parser, "--frozen", "NAME", entry.frozen,
                 "This map always holds its dump, and needs no guard; tail calls through a program array are fused");
  add_repeatable(parser, "--vouch", "NAME", entry.vouched,
                 "Nothing writes this pinned, mapped or inner map without disarming first");
  add_repeatable(parser, "--lru-slack", "NAME=N", entry.slack,
                 "An entry of this LRU map that a lookup has found outlasts N insertions");
  add_constants(parser, entry.constants,
                "The value of a variable in .rodata: a number, true, false, {text: ...} or {hex: ...}");
  add_value(parser, "--program", "PATTERN", entry.program,
            "Run the programs whose name or section matches on --packets; default: the entries");
  add_warm_ups(parser, entry.warm_ups);
  add_repeatable(parser, "--no-sampling", "MAP", entry.unsampled, "Look for no hot keys of this map");
  add_slots(parser, entry.fusion, entry.programs);
  add_entries(parser, entry.fusion);
  line.add_search(parser, flags->request.search, flags->traffic, kBriefSearchSeconds);
}

}  // namespace bpftrim
