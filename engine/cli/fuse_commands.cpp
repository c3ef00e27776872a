#include "cli/command_line.h"
#include "cli/reports.h"
#include "proof/splice/spelling.h"

namespace bpftrim {
namespace {

/// `fuse` shares these with its subcommands, since a flag may stand before the subcommand's name too.
struct FuseFlags {
  FuseRequest request;
  DeclaredFusion declared;
  Fusion fusion;
};

/// Without a kind, the inputs are seccomp filters.
ExitCode run_fusion(FuseFlags flags, std::optional<FusionKind> kind, const Console& console) {
  if (kind) {
    flags.fusion.kind = *kind;
    flags.declared.fusion = flags.fusion;
  }
  flags.declared.maps = std::exchange(flags.request.traffic.maps, {});
  flags.request.fusion = flags.declared;
  const FuseResult result = fuse_files(flags.request, console.frontend());
  const FusionJob& job = result.jobs.front();
  console.publish(to_json(job, result.optimized), to_table(job, result.optimized));
  return kDone;
}

void add_fuse_seccomp(CommandLine& line, CLI::App& fuse, const std::shared_ptr<FuseFlags>& flags) {
  const auto run = [flags](const Console& console) { return run_fusion(*flags, std::nullopt, console); };
  CLI::App& parser = line.add("seccomp", "Make one decision tree of stacked seccomp filters, and prove it",
                              "fuse seccomp runtime.bpf service.bpf -o fused.bpf", run, &fuse);
  add_value(parser, "filters", "POLICY", flags->declared.inputs,
            "Raw sock_filter arrays or JSON profiles, in the order of their installation")
      ->required();
  add_value(parser, "-o,--output", "OUT.bpf", flags->request.output,
            "The result; OUT.1.bpf and so on if it takes several filters")
      ->required();
  add_value(parser, "--frequencies", "FILE", flags->declared.frequencies,
            "Puts hot calls first: `strace -c`, or names and counts")
      ->check(not_empty());
  add_profile_target(parser, flags->declared.arch, flags->declared.target);
  add_record(parser, flags->request.search.rewrites);
}

/// What `fuse tail-calls` and `fuse chain` share.
void add_fusing(CommandLine& line, CLI::App& parser, FuseFlags& flags) {
  add_value(parser, "-o,--output", "OUT.o", flags.request.output, "The fused object")->required();
  add_slots(parser, flags.fusion, flags.declared.programs);
  line.add_search(parser, flags.request.search, flags.request.traffic, kBriefSearchSeconds);
}

void add_fuse_tail_calls(CommandLine& line, CLI::App& fuse, const std::shared_ptr<FuseFlags>& flags) {
  const auto run = [flags](const Console& console) { return run_fusion(*flags, FusionKind::TailCalls, console); };
  CLI::App& parser = line.add("tail-calls", "Turn the tail calls of an object into jumps, and optimize the result",
                              "fuse tail-calls stages.bpf.o -o fused.bpf.o --slot jumps:3=handle_ipv4", run, &fuse);
  add_value(parser, "object", "IN.o", flags->declared.inputs, "A BPF object")->required()->expected(1);
  add_entries(parser, flags->fusion);
  add_fusing(line, parser, *flags);
}

void add_fuse_chain(CommandLine& line, CLI::App& fuse, const std::shared_ptr<FuseFlags>& flags) {
  const auto run = [flags](const Console& console) { return run_fusion(*flags, FusionKind::Chain, console); };
  CLI::App& parser = line.add("chain", "Make one program of those that share a hook, and optimize it",
                              "fuse chain --hook xdp filter.bpf.o router.bpf.o:forward -o fused.bpf.o", run, &fuse);
  Fusion& fusion = flags->fusion;
  add_value(parser, "members", "A.o[:PROGRAM]", flags->declared.inputs, "The programs, in the order in which they run")
      ->required();
  const auto read_hook = [&](const std::string& text) { fusion.hook = parse_chain_hook(text); };
  add_parsed(parser, "--hook", "HOOK", read_hook, "xdp, tc, tcx, cgroup, tracepoint, lsm or lsm-void")->required();
  parser.add_flag("--as-attached", fusion.as_attached,
                  "Order the members as the hook would: libxdp by priority and name, LSM the last first");
  add_repeatable(parser, "--same", "NAME", fusion.same, "This map, global or function of several objects is one");
  add_repeatable(parser, "--apart", "NAME", fusion.apart, "They are not one: later objects get NAME_2 and so on");
  add_value(parser, "--name", "NAME", fusion.name, "Of the fused program; default: fused");
  add_value(parser, "--license", "TEXT", fusion.license, "Of the result, if the objects' differ")->check(not_empty());
  add_fusing(line, parser, *flags);
}

}  // namespace

void add_profile_target(CLI::App& parser, std::string& arch, ProfileTarget& target) {
  const auto reader = [&](const char* key) {
    return [&target, key](const std::string& text) { target.set(key, text); };
  };
  add_value(parser, "--arch", "NAME", arch,
            "The machine that seccomp policies are for; default: the most usual in them")
      ->check(not_empty());
  add_parsed(parser, "--runtime", "NAME", reader("runtime"), "runc or crun: which one compiles the profiles");
  add_each_parsed(parser, "--caps", "LIST", reader("caps"),
                  "The container's capabilities for a profile, such as docker,SYS_PTRACE; default: none");
  add_parsed(parser, "--linux", "VERSION", reader("linux"), "The kernel's version for a profile's minKernel");
}

void add_slots(CLI::App& parser, Fusion& fusion, std::filesystem::path& programs) {
  const auto read_slot = [&](const std::string& text) { fusion.slots.push_back(parse_filled_slot(text)); };
  const auto read_range = [&](const std::string& text) { fusion.replaceable.push_back(parse_replaceable_slots(text)); };
  add_each_parsed(parser, "--slot", "MAP:INDEX=PROGRAM", read_slot, "The application fills this slot so");
  add_each_parsed(parser, "--replaceable", "MAP[:INDEX[-LAST]]", read_range,
                  "These slots may change at run time, so calls of them stay tail calls");
  add_value(parser, "--programs", "FILE", programs, "`bpftool prog show -j`, for a --map of a program array");
  parser.add_flag("--assume-empty-slots", fusion.assumes_empty_slots,
                  "The slots that neither the object nor --slot or --map fills stay empty");
  parser.add_flag("--count-empty-slots", fusion.counts_empty_slots,
                  "They stay empty, and calls of them count towards the limit of 33, as before Linux 6.12");
}

void add_entries(CLI::App& parser, Fusion& fusion) {
  add_repeatable(parser, "--entry", "PROGRAM", fusion.entries,
                 "A program that is attached; default: those that no other leads to");
  parser.add_flag("--assume-depth", fusion.assumes_depth,
                  "Accept that no run which still makes a real tail call attempts more than 33");
}

void add_fuse_commands(CommandLine& line) {
  const auto flags = std::make_shared<FuseFlags>();
  const auto run = [flags](const Console& console) {
    console.publish(fuse_files(flags->request, console.frontend()));
    return kDone;
  };
  CLI::App& fuse = line.add("fuse", "Make one program of several that run in a row; by default as bpftrim.yml declares",
                            "fuse -o fused --rewrites bpftrim.rewrites", run);
  add_value(fuse, "-o,--output", "FOLDER", flags->request.output, "The folder for the declared fusions");
  line.add_search(fuse, flags->request.search, flags->request.traffic, kBriefSearchSeconds);
  fuse.require_subcommand(0, 1);
  add_fuse_tail_calls(line, fuse, flags);
  add_fuse_chain(line, fuse, flags);
  add_fuse_seccomp(line, fuse, flags);
}

}  // namespace bpftrim
