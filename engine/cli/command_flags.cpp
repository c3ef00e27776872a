#include "cli/command_line.h"

namespace bpftrim {
namespace {

void add_objects_and_output(CommandLine& line, CLI::App& parser) {
  parser.add_option("objects", line.arguments.objects, "BPF objects")->required()->type_name("IN.o");
  parser.add_option("-o,--output", line.arguments.output, "A file for one input, else a folder. It may be the input")
      ->required()
      ->type_name("OUT");
}

void add_measuring(CommandLine& line, CLI::App& parser) {
  parser.add_option("objects", line.arguments.objects, "BPF objects")->required()->type_name("OBJ");
  line.add_kernels(parser);
  line.add_config(parser);
  parser
      .add_option("--base", line.arguments.base, "To compare with: a folder of objects, an object, a report, or none")
      ->type_name("DIR")
      ->check(not_empty());
  parser.add_option("--csv", line.arguments.csv, "Also write veristat's columns; - for standard output")
      ->type_name("FILE");
  parser.add_option("--junit", line.arguments.junit, "Also write JUnit XML; - for standard output")->type_name("FILE");
}

void add_replay(CommandLine& line, CLI::App& parser) {
  parser
      .add_option("--declared-in", line.arguments.declared_in,
                  "Accept only the fusions and specializations of this configuration, or none")
      ->type_name("FILE")
      ->check(not_empty());
  line.add_jobs(parser);
}

void add_constants(CommandLine& line, CLI::App& parser, const std::string& help) {
  add_repeatable(parser, "--set", "VARIABLE=VALUE", line.arguments.constants, help);
}

void add_optimize(CommandLine& line) {
  CLI::App& parser = line.add("optimize", "Search for smaller code, prove it, and have kernels check it",
                              "optimize build/*.bpf.o -o trimmed --time 30 --rewrites bpftrim.rewrites", run_optimize);
  add_objects_and_output(line, parser);
  line.add_search(parser, "60");
  parser
      .add_option("--shard", line.arguments.shard,
                  "Search only the I-th of N shares of the functions; I is from 1 to N")
      ->type_name("I/N");
}

void add_apply(CommandLine& line) {
  CLI::App& parser =
      line.add("apply", "Prove the steps of a rewrite file again and make them, with no search or kernel",
               "apply build/filter.bpf.o --rewrites bpftrim.rewrites -o build/filter.bpf.o", run_apply);
  add_objects_and_output(line, parser);
  parser.add_option("--rewrites", line.arguments.rewrites, "The steps")->required()->type_name("FILE");
  add_replay(line, parser);
}

void add_verify(CommandLine& line) {
  CLI::App& parser = line.add("verify", "Prove that two objects do the same, or show an input on which they differ",
                              "verify build/filter.bpf.o trimmed/filter.bpf.o --rewrites bpftrim.rewrites", run_verify);
  parser.add_option("objects", line.arguments.objects, "The originals, then the result or the folder of results")
      ->required()
      ->expected(2, -1)
      ->type_name("OLD... NEW");
  parser.add_option("--rewrites", line.arguments.rewrites, "The steps between them, if optimize wrote any")
      ->type_name("FILE");
  parser.add_option("--time", line.arguments.time, "For the proofs without --rewrites; default: 60")
      ->type_name("SECONDS")
      ->check(seconds());
  add_repeatable(parser, "--allow", "RULE", line.arguments.allow, "Without --rewrites: atomic-add or merge-shared");
  add_replay(line, parser);
}

void add_stats(CommandLine& line) {
  CLI::App& parser = line.add("stats", "Measure programs: size, stack, maps, and each verifier's work",
                              "stats build/*.bpf.o --kernel host --kernel 5.10", run_stats);
  add_measuring(line, parser);
}

void add_check(CommandLine& line) {
  CLI::App& parser =
      line.add("check", "Fail if a program no longer loads, or is over a budget",
               "check build/*.bpf.o --base main-build --budget instructions=+5% --warn stack=80%", run_check);
  add_measuring(line, parser);
  add_repeatable(parser, "--budget", "[PATTERN:]METRIC=LIMIT", line.arguments.budgets,
                 "Fail above a limit on instructions, verified-instructions, stack, maps or jit-bytes: 400, growth "
                 "such as +20 or +5%, or a share of the kernel's limit such as 80%");
  add_repeatable(parser, "--warn", "[PATTERN:]METRIC=LIMIT", line.arguments.warnings, "Only warn above a limit");
}

void add_bench(CommandLine& line) {
  CLI::App& parser = line.add("bench", "Time two builds of an object against each other",
                              "bench build/filter.bpf.o trimmed/filter.bpf.o --packets traffic.pcap", run_bench);
  parser.add_option("objects", line.arguments.objects, "The old object, then the new one")
      ->required()
      ->expected(2)
      ->type_name("OLD.o NEW.o");
  parser.add_option("--program", line.arguments.program, "Only the programs whose name or section matches")
      ->type_name("PATTERN");
  line.add_traffic(parser);
  add_constants(line, parser, "Both versions run with this value of a global variable");
  line.add_kernels(parser);
  line.add_config(parser);
}

void add_profile(CommandLine& line) {
  CLI::App& parser = line.add("profile", "Time each class of instruction on this machine's kernel",
                              "profile -o costs.json", run_profile);
  parser.add_option("-o,--output", line.arguments.output, "The cost profile")->required()->type_name("COSTS.json");
}

void add_fuse_seccomp(CommandLine& line, CLI::App& fuse) {
  CLI::App& parser = line.add(fuse, "seccomp", "Make one decision tree of stacked seccomp filters, and prove it",
                              "fuse seccomp runtime.bpf service.bpf -o fused.bpf", run_fuse_seccomp);
  parser.add_option("filters", line.arguments.objects, "Raw sock_filter arrays, in the order of their installation")
      ->required()
      ->type_name("FILTER.bpf");
  parser
      .add_option("-o,--output", line.arguments.output, "The result; OUT.1.bpf and so on if it takes several filters")
      ->required()
      ->type_name("OUT.bpf");
  parser
      .add_option("--frequencies", line.arguments.frequencies, "Puts hot calls first: `strace -c`, or names and counts")
      ->type_name("FILE")
      ->check(not_empty());
  parser.add_option("--arch", line.arguments.arch, "Whose calls are counted; default: the most usual in the filters")
      ->type_name("NAME")
      ->check(not_empty());
  line.add_record(parser);
}

/// What `fuse tail-calls` and `fuse chain` share.
void add_fusing(CommandLine& line, CLI::App& parser) {
  parser.add_option("-o,--output", line.arguments.output, "The fused object")->required()->type_name("OUT.o");
  add_repeatable(parser, "--slot", "MAP:INDEX=PROGRAM", line.arguments.slots, "The application fills this slot so");
  add_repeatable(parser, "--replaceable", "MAP[:INDEX[-LAST]]", line.arguments.replaceable,
                 "These slots may change at run time, so calls of them stay tail calls");
  parser.add_option("--programs", line.arguments.programs, "`bpftool prog show -j`, for a --map of a program array")
      ->type_name("FILE");
  parser.add_flag("--assume-empty-slots", line.arguments.fusion.assumes_empty_slots,
                  "The slots that neither the object nor --slot or --map fills stay empty");
  parser.add_flag("--count-empty-slots", line.arguments.fusion.counts_empty_slots,
                  "They stay empty, and calls of them count towards the limit of 33, as before Linux 6.12");
  line.add_brief_search(parser);
}

void add_fuse_tail_calls(CommandLine& line, CLI::App& fuse) {
  CLI::App& parser =
      line.add(fuse, "tail-calls", "Turn the tail calls of an object into jumps, and optimize the result",
               "fuse tail-calls stages.bpf.o -o fused.bpf.o --slot jumps:3=handle_ipv4", run_fuse_tail_calls);
  parser.add_option("object", line.arguments.objects, "A BPF object")->required()->expected(1)->type_name("IN.o");
  add_repeatable(parser, "--entry", "PROGRAM", line.arguments.fusion.entries,
                 "A program that is attached; default: those that no other leads to");
  parser.add_flag("--assume-depth", line.arguments.fusion.assumes_depth,
                  "Accept that no run which still makes a real tail call attempts more than 33");
  add_fusing(line, parser);
}

void add_fuse_chain(CommandLine& line, CLI::App& fuse) {
  CLI::App& parser = line.add(fuse, "chain", "Make one program of those that share a hook, and optimize it",
                              "fuse chain --hook xdp filter.bpf.o router.bpf.o:forward -o fused.bpf.o", run_fuse_chain);
  Fusion& fusion = line.arguments.fusion;
  parser.add_option("members", line.arguments.objects, "The programs, in the order in which they run")
      ->required()
      ->type_name("A.o[:PROGRAM]");
  parser.add_option("--hook", line.arguments.hook, "xdp, tc, tcx, cgroup, tracepoint, lsm or lsm-void")
      ->required()
      ->type_name("HOOK");
  parser.add_flag("--as-attached", fusion.as_attached,
                  "Order the members as the hook would: libxdp by priority and name, LSM the last first");
  add_repeatable(parser, "--same", "NAME", fusion.same, "This map, global or function of several objects is one");
  add_repeatable(parser, "--apart", "NAME", fusion.apart, "They are not one: later objects get NAME_2 and so on");
  parser.add_option("--name", fusion.name, "Of the fused program; default: fused")->type_name("NAME");
  parser.add_option("--license", fusion.license, "Of the result, if the objects' differ")
      ->type_name("TEXT")
      ->check(not_empty());
  add_fusing(line, parser);
}

void add_fuse(CommandLine& line) {
  CLI::App& fuse = line.add("fuse", "Make one program of several that run in a row; by default as bpftrim.yml declares",
                            "fuse -o fused --rewrites bpftrim.rewrites", run_fuse_declared);
  fuse.add_option("-o,--output", line.arguments.output, "The folder for the declared fusions")->type_name("FOLDER");
  line.add_brief_search(fuse);
  fuse.require_subcommand(0, 1);
  add_fuse_tail_calls(line, fuse);
  add_fuse_chain(line, fuse);
  add_fuse_seccomp(line, fuse);
}

void add_specialize(CommandLine& line) {
  CLI::App& parser = line.add(
      "specialize", "Build the contents of maps into the code, under guards; by default as bpftrim.yml declares",
      "specialize router.bpf.o -o fast.bpf.o --map routes4=routes4.json --packets traffic.pcap", run_specialize);
  Arguments& arguments = line.arguments;
  parser.add_option("object", arguments.objects, "A BPF object")->expected(0, 1)->type_name("IN.o");
  parser.add_option("-o,--output", arguments.output, "The specialized object, or the folder for the declared ones")
      ->type_name("OUT");
  parser.add_flag("--sites", arguments.lists_sites, "Only list what the programs do with each map");
  add_repeatable(parser, "--frozen", "NAME", arguments.frozen, "This map always holds its dump, and needs no guard");
  add_repeatable(parser, "--vouch", "NAME", arguments.vouched,
                 "Nothing writes this pinned, mapped or inner map without disarming first");
  add_constants(line, parser, "The value of a variable in .rodata: a number, true, false, {text: ...} or {hex: ...}");
  parser.add_option("--program", arguments.program, "Run only the programs whose name or section matches on --packets")
      ->type_name("PATTERN");
  add_repeatable(parser, "--no-sampling", "MAP", arguments.unsampled, "Look for no hot keys of this map");
  line.add_brief_search(parser);
}

}  // namespace

void declare_build_commands(CommandLine& line) {
  add_optimize(line);
  add_apply(line);
  add_verify(line);
  add_stats(line);
  add_check(line);
  add_bench(line);
  add_profile(line);
  add_fuse(line);
  add_specialize(line);
}

}  // namespace bpftrim
