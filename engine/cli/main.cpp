#include <fmt/core.h>

#include <CLI/CLI.hpp>

#include "cli/common.h"
#include "pipeline/replay.h"
#include "prove/z3_solver.h"
#include "support/error.h"

namespace bpftrim {
namespace {

using Command = ExitCode (*)(const Arguments&);

class CommandLine {
 public:
  CommandLine() : app_("Makes BPF objects smaller, and proves every change.", "bpftrim") {
    app_.require_subcommand(0, 1);
    app_.set_version_flag("--version",
                          [] { return fmt::format("bpftrim {} (Z3 {})", BPFTRIM_VERSION, Z3Solver::version()); });
    app_.footer(
        "Exit codes: 0 done, holds or proved, 1 a gate failed or the programs differ, 2 bad input or usage, "
        "3 undecided or the environment failed.");
    add_optimize();
    add_apply();
    add_verify();
    add_stats();
    add_check();
    add_bench();
    add_profile();
    add_fuse();
  }

  ExitCode run(int count, char** words) {
    try {
      app_.parse(count, words);
    } catch (const CLI::ParseError& error) {
      if (error.get_exit_code() != 0) throw InputError(fmt::format("{}; see --help", error.what()));
      app_.exit(error);
      return kDone;
    }
    if (command_ == nullptr) {
      fmt::print(stderr, "{}", app_.help());
      return kBadInput;
    }
    if (reads_config_) load_configuration(arguments_);
    return command_(arguments_);
  }

 private:
  CLI::App& add(const std::string& name, const std::string& summary, const std::string& example, Command command) {
    return add(app_, name, summary, example, command);
  }

  CLI::App& add(CLI::App& parent, const std::string& name, const std::string& summary, const std::string& example,
                Command command) {
    CLI::App& parser = *parent.add_subcommand(name, summary);
    parser.footer("Example: bpftrim " + example);
    parser.callback([this, command, &parser] {
      if (!parser.get_subcommands().empty()) return;
      command_ = command;
      reads_config_ = parser.get_option_no_throw("--config") != nullptr;
    });
    parser.add_flag("--json", arguments_.json, "Print JSON in place of the table");
    if (name != "profile")
      parser.add_option("--report", arguments_.report, "Also write that JSON to a file")->type_name("FILE");
    return parser;
  }

  /// A flag that may be repeated, with one value each time, so that it never swallows the objects after it.
  template <class Values>
  static void add_repeatable(CLI::App& parser, const std::string& flag, const std::string& value, Values& values,
                             const std::string& help) {
    parser.add_option(flag, values, help)->type_name(value)->allow_extra_args(false);
  }

  static CLI::Validator seconds() {
    return {[](const std::string& text) {
              double value = 0;
              const bool fits = CLI::detail::lexical_cast(text, value) && value >= 0 && value <= 1e7;
              return fits ? std::string()
                          : fmt::format("expected a number of seconds, such as 30 or 0.5, not \"{}\"", text);
            },
            ""};
  }

  /// An unset shell variable must not pass for a flag that was left out.
  static CLI::Validator not_empty() {
    return {[](const std::string& text) { return std::string(text.empty() ? "the value is empty" : ""); }, ""};
  }

  void add_objects_and_output(CLI::App& parser) {
    parser.add_option("objects", arguments_.objects, "BPF objects")->required()->type_name("IN.o");
    parser.add_option("-o,--output", arguments_.output, "A file for one input, else a folder. It may be the input")
        ->required()
        ->type_name("OUT");
  }

  void add_kernels(CLI::App& parser) {
    add_repeatable(parser, "--kernel", "NAME", arguments_.kernels,
                   "host, none, 5.10, 6.1, 6.12 or a kernel image; default: host where permitted, else 6.12");
  }

  void add_config(CLI::App& parser) {
    parser.add_option("--config", arguments_.config, "The configuration, or none; default: bpftrim.yml if it is here")
        ->type_name("FILE")
        ->check(not_empty());
  }

  void add_traffic(CLI::App& parser) {
    parser.add_option("--packets", arguments_.packets, "Traffic to run the programs on: pcap or pcapng")
        ->type_name("PCAP");
    add_repeatable(parser, "--map", "NAME=DUMP.json", arguments_.maps, "A map's contents, from `bpftool map dump -j`");
    parser.add_option("--costs", arguments_.costs, "A cost profile from `bpftrim profile`")->type_name("COSTS.json");
  }

  void add_measuring(CLI::App& parser) {
    parser.add_option("objects", arguments_.objects, "BPF objects")->required()->type_name("OBJ");
    add_kernels(parser);
    add_config(parser);
    parser.add_option("--base", arguments_.base, "To compare with: a folder of objects, an object, a report, or none")
        ->type_name("DIR")
        ->check(not_empty());
    parser.add_option("--csv", arguments_.csv, "Also write veristat's columns; - for standard output")
        ->type_name("FILE");
    parser.add_option("--junit", arguments_.junit, "Also write JUnit XML; - for standard output")->type_name("FILE");
  }

  void add_jobs(CLI::App& parser) {
    parser.add_option("--jobs", arguments_.jobs, "Threads; default: one for each processor")
        ->type_name("N")
        ->check(CLI::Range(1, 1024).description(""));
  }

  void add_record(CLI::App& parser) {
    parser.add_option("--rewrites", arguments_.rewrites, "The steps: read if the file exists, then written")
        ->type_name("FILE");
  }

  void add_replay(CLI::App& parser) {
    parser
        .add_option("--declared-in", arguments_.declared_in, "Accept only the fusions of this configuration, or none")
        ->type_name("FILE")
        ->check(not_empty());
    add_jobs(parser);
  }

  void add_search(CLI::App& parser, const std::string& default_time) {
    parser.add_option("--time", arguments_.time, "For the whole search and its proofs; default: " + default_time)
        ->type_name("SECONDS")
        ->check(seconds());
    parser
        .add_option("--deadline", arguments_.deadline,
                    "For everything; what no kernel has checked by then stays unchanged")
        ->type_name("SECONDS")
        ->check(seconds());
    add_kernels(parser);
    parser.add_option("--isa", arguments_.isa, "v1, v2, v3 or v4; default: the level that the input uses")
        ->type_name("LEVEL");
    parser
        .add_option("--min-kernel", arguments_.min_kernel, "The oldest verifier to stay acceptable to; default: 5.10")
        ->type_name("X.Y");
    add_repeatable(parser, "--allow", "RULE", arguments_.allow, "atomic-add or merge-shared");
    add_repeatable(parser, "--exclude", "PATTERN", arguments_.exclude,
                   "Leave the functions alone whose name or section matches");
    add_repeatable(parser, "--resizable-map", "NAME", arguments_.resizable_maps,
                   "The application changes this map's key or value size");
    parser.add_option("--goal", arguments_.goal, "size or latency; default: size")
        ->type_name("GOAL")
        ->check(CLI::IsMember({"size", "latency"}).description(""));
    add_traffic(parser);
    add_config(parser);
    add_record(parser);
    parser.add_option("--reuse", arguments_.reuse, "Further rewrite files to draw on, such as those of shards")
        ->type_name("FILE");
    parser.add_option("--seed", arguments_.seed, "For the random choices; default: 1")->type_name("N");
    add_jobs(parser);
  }

  void add_optimize() {
    CLI::App& parser = add("optimize", "Search for smaller code, prove it, and have kernels check it",
                           "optimize build/*.bpf.o -o trimmed --time 30 --rewrites bpftrim.rewrites", run_optimize);
    add_objects_and_output(parser);
    add_search(parser, "60");
    parser
        .add_option("--shard", arguments_.shard, "Search only the I-th of N shares of the functions; I is from 1 to N")
        ->type_name("I/N");
  }

  void add_apply() {
    CLI::App& parser = add("apply", "Prove the steps of a rewrite file again and make them, with no search or kernel",
                           "apply build/filter.bpf.o --rewrites bpftrim.rewrites -o build/filter.bpf.o", run_apply);
    add_objects_and_output(parser);
    parser.add_option("--rewrites", arguments_.rewrites, "The steps")->required()->type_name("FILE");
    add_replay(parser);
  }

  void add_verify() {
    CLI::App& parser = add("verify", "Prove that two objects do the same, or show an input on which they differ",
                           "verify build/filter.bpf.o trimmed/filter.bpf.o --rewrites bpftrim.rewrites", run_verify);
    parser.add_option("objects", arguments_.objects, "The originals, then the result or the folder of results")
        ->required()
        ->expected(2, -1)
        ->type_name("OLD... NEW");
    parser.add_option("--rewrites", arguments_.rewrites, "The steps between them, if optimize wrote any")
        ->type_name("FILE");
    parser.add_option("--time", arguments_.time, "For the proofs without --rewrites; default: 60")
        ->type_name("SECONDS")
        ->check(seconds());
    add_repeatable(parser, "--allow", "RULE", arguments_.allow, "Without --rewrites: atomic-add or merge-shared");
    add_replay(parser);
  }

  void add_stats() {
    CLI::App& parser = add("stats", "Measure programs: size, stack, maps, and each verifier's work",
                           "stats build/*.bpf.o --kernel host --kernel 5.10", run_stats);
    add_measuring(parser);
  }

  void add_check() {
    CLI::App& parser =
        add("check", "Fail if a program no longer loads, or is over a budget",
            "check build/*.bpf.o --base main-build --budget instructions=+5% --warn stack=80%", run_check);
    add_measuring(parser);
    add_repeatable(parser, "--budget", "[PATTERN:]METRIC=LIMIT", arguments_.budgets,
                   "Fail above a limit on instructions, verified-instructions, stack, maps or jit-bytes: 400, growth "
                   "such as +20 or +5%, or a share of the kernel's limit such as 80%");
    add_repeatable(parser, "--warn", "[PATTERN:]METRIC=LIMIT", arguments_.warnings, "Only warn above a limit");
  }

  void add_bench() {
    CLI::App& parser = add("bench", "Time two builds of an object against each other",
                           "bench build/filter.bpf.o trimmed/filter.bpf.o --packets traffic.pcap", run_bench);
    parser.add_option("objects", arguments_.objects, "The old object, then the new one")
        ->required()
        ->expected(2)
        ->type_name("OLD.o NEW.o");
    parser.add_option("--program", arguments_.program, "Only the programs whose name or section matches")
        ->type_name("PATTERN");
    add_traffic(parser);
    add_kernels(parser);
    add_config(parser);
  }

  void add_profile() {
    CLI::App& parser =
        add("profile", "Time each class of instruction on this machine's kernel", "profile -o costs.json", run_profile);
    parser.add_option("-o,--output", arguments_.output, "The cost profile")->required()->type_name("COSTS.json");
  }

  void add_fuse_seccomp(CLI::App& fuse) {
    CLI::App& parser = add(fuse, "seccomp", "Make one decision tree of stacked seccomp filters, and prove it",
                           "fuse seccomp runtime.bpf service.bpf -o fused.bpf", run_fuse_seccomp);
    parser.add_option("filters", arguments_.objects, "Raw sock_filter arrays, in the order of their installation")
        ->required()
        ->type_name("FILTER.bpf");
    parser.add_option("-o,--output", arguments_.output, "The result; OUT.1.bpf and so on if it takes several filters")
        ->required()
        ->type_name("OUT.bpf");
    parser
        .add_option("--frequencies", arguments_.frequencies, "Puts hot calls first: `strace -c`, or names and counts")
        ->type_name("FILE")
        ->check(not_empty());
    parser.add_option("--arch", arguments_.arch, "Whose calls are counted; default: the most usual in the filters")
        ->type_name("NAME")
        ->check(not_empty());
    add_record(parser);
  }

  void add_search_after_fusing(CLI::App& parser) {
    constexpr int kSeconds = 5;
    add_search(parser, std::to_string(kSeconds));
    parser.preparse_callback([this](std::size_t) { arguments_.time = kSeconds; });
  }

  /// What `fuse tail-calls` and `fuse chain` share.
  void add_fusing(CLI::App& parser) {
    parser.add_option("-o,--output", arguments_.output, "The fused object")->required()->type_name("OUT.o");
    add_repeatable(parser, "--slot", "MAP:INDEX=PROGRAM", arguments_.slots, "The application fills this slot so");
    add_repeatable(parser, "--replaceable", "MAP[:INDEX[-LAST]]", arguments_.replaceable,
                   "These slots may change at run time, so calls of them stay tail calls");
    parser.add_option("--programs", arguments_.programs, "`bpftool prog show -j`, for a --map of a program array")
        ->type_name("FILE");
    parser.add_flag("--count-empty-slots", arguments_.fusion.counts_empty_slots,
                    "Calls of empty slots count towards the limit of 33, as on older kernels");
    add_search_after_fusing(parser);
  }

  void add_fuse_tail_calls(CLI::App& fuse) {
    CLI::App& parser =
        add(fuse, "tail-calls", "Turn the tail calls of an object into jumps, and optimize the result",
            "fuse tail-calls stages.bpf.o -o fused.bpf.o --slot jumps:3=handle_ipv4", run_fuse_tail_calls);
    parser.add_option("object", arguments_.objects, "A BPF object")->required()->expected(1)->type_name("IN.o");
    add_repeatable(parser, "--entry", "PROGRAM", arguments_.fusion.entries,
                   "A program that is attached; default: those that no other leads to");
    parser.add_flag("--assume-depth", arguments_.fusion.assumes_depth,
                    "Accept that no run which still makes a real tail call attempts more than 33");
    add_fusing(parser);
  }

  void add_fuse_chain(CLI::App& fuse) {
    CLI::App& parser = add(fuse, "chain", "Make one program of those that share a hook, and optimize it",
                           "fuse chain --hook xdp filter.bpf.o router.bpf.o:forward -o fused.bpf.o", run_fuse_chain);
    Fusion& fusion = arguments_.fusion;
    parser.add_option("members", arguments_.objects, "The programs, in the order in which they run")
        ->required()
        ->type_name("A.o[:PROGRAM]");
    parser.add_option("--hook", arguments_.hook, "xdp, tc, tcx, cgroup, tracepoint, lsm or lsm-void")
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
    add_fusing(parser);
  }

  void add_fuse() {
    CLI::App& fuse = add("fuse", "Make one program of several that run in a row; by default as bpftrim.yml declares",
                         "fuse -o fused --rewrites bpftrim.rewrites", run_fuse_declared);
    fuse.add_option("-o,--output", arguments_.output, "The folder for the declared fusions")->type_name("FOLDER");
    add_search_after_fusing(fuse);
    fuse.require_subcommand(0, 1);
    add_fuse_tail_calls(fuse);
    add_fuse_chain(fuse);
    add_fuse_seccomp(fuse);
  }

  CLI::App app_;
  Arguments arguments_;
  Command command_ = nullptr;
  bool reads_config_ = false;
};

ExitCode fail(ExitCode code, std::string_view message) {
  warn(message);
  return code;
}

}  // namespace
}  // namespace bpftrim

int main(int count, char** words) {
  using namespace bpftrim;
  try {
    return CommandLine().run(count, words);
  } catch (const InputError& error) {
    return fail(kBadInput, error.what());
  } catch (const UnprovedStep& error) {
    return fail(kBadInput, error.what());
  } catch (const EnvironmentError& error) {
    return fail(kUndecided, error.what());
  } catch (const std::bad_alloc&) {
    return fail(kUndecided, "out of memory");
  } catch (const std::exception& error) {
    return fail(kUndecided, fmt::format("internal error, please report it: {}", error.what()));
  }
}
