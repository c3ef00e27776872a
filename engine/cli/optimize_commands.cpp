#include "cli/command_line.h"
#include "cli/reports.h"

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
  add_replay(parser, request->files);
}

}  // namespace

void add_optimize_commands(CommandLine& line) {
  add_optimize(line);
  add_apply(line);
  add_verify(line);
}

}  // namespace bpftrim
