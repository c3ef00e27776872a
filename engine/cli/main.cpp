#include <fmt/core.h>

#include <cerrno>
#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <system_error>

#include "cli/command_line.h"
#include "cli/common.h"
#include "driver/replay/replay.h"
#include "kernel/libbpf_version.h"
#include "smt/solver.h"
#include "support/error.h"

namespace bpftrim {
namespace {

constexpr const char* kFooter = R"(Examples:
  bpftrim optimize build/*.bpf.o -o trimmed/ --time 10 --rewrites bpftrim.rewrites
  bpftrim apply build/*.bpf.o -o trimmed/ --rewrites bpftrim.rewrites
  bpftrim check trimmed/*.o --kernel 5.10 --kernel 6.12 --budget instructions=4096
  bpftrim optimize --help

Exit codes: 0 done, holds or proved, 1 a gate failed or the programs differ, 2 bad input or usage,
3 undecided or the environment failed.)";

std::string version_line() {
  return fmt::format("bpftrim {} (Z3 {}, libbpf {})", BPFTRIM_VERSION, Z3Solver::version(), loaded_libbpf_version());
}

ExitCode fail(ExitCode code, std::string_view message) {
  warn(message);
  return code;
}

/// Z3 allocates in its destructors, from where no exception can be caught. This must not allocate.
[[noreturn]] void give_up() {
  std::fputs(errno == ENOMEM ? "bpftrim: out of memory\n"
                             : "bpftrim: internal error, please report it: an exception was not caught\n",
             stderr);
  std::_Exit(kUndecided);
}

}  // namespace

CLI::Validator seconds() {
  return {[](const std::string& text) {
            double value = 0;
            const bool fits = CLI::detail::lexical_cast(text, value) && value >= 0 && value <= 1e7;
            return fits ? std::string()
                        : fmt::format("expected a number of seconds, such as 30 or 0.5, not \"{}\"", text);
          },
          ""};
}

CLI::Validator not_empty() {
  return {[](const std::string& text) { return std::string(text.empty() ? "the value is empty" : ""); }, ""};
}

CommandLine::CommandLine() : app_("Makes BPF objects smaller, and proves every change.", "bpftrim") {
  app_.require_subcommand(0, 1);
  app_.set_version_flag("--version", version_line);
  app_.footer(kFooter);
  declare_build_commands(*this);
  declare_watch_commands(*this);
}

ExitCode CommandLine::run(int count, char** words) {
  try {
    app_.parse(count, words);
  } catch (const CLI::ParseError& error) {
    // The value of an unknown flag is taken for one input too many.
    for (const std::string& word : app_.remaining(true)) {
      if (error.get_exit_code() != 0 && word.size() > 2 && word.starts_with("--"))
        throw InputError(fmt::format("this command has no flag {}; see --help", word));
    }
    if (error.get_exit_code() != 0) throw InputError(fmt::format("{}; see --help", error.what()));
    app_.exit(error);
    return kDone;
  }
  if (!command_) {
    fmt::print(stderr, "{}", app_.help());
    return kBadInput;
  }
  if (reads_config_) load_configuration(arguments);
  return command_(arguments);
}

CLI::App& CommandLine::add(const std::string& name, const std::string& summary, const std::string& example,
                           const Command& command) {
  return add(app_, name, summary, example, command);
}

CLI::App& CommandLine::add(CLI::App& parent, const std::string& name, const std::string& summary,
                           const std::string& example, const Command& command) {
  CLI::App& parser = *parent.add_subcommand(name, summary);
  parser.footer("Example: bpftrim " + example);
  parser.callback([this, command, &parser] {
    if (!parser.get_subcommands().empty()) return;
    command_ = command;
    reads_config_ = parser.get_option_no_throw("--config") != nullptr;
  });
  parser.add_flag("--json", arguments.json, "Print JSON in place of the table");
  if (name != "profile")
    parser.add_option("--report", arguments.report, "Also write that JSON to a file")->type_name("FILE");
  return parser;
}

void CommandLine::add_kernels(CLI::App& parser) {
  add_repeatable(parser, "--kernel", "NAME", arguments.kernels,
                 "host, none, 5.10, 6.1, 6.12 or a kernel image; default: host where permitted, else 6.12. "
                 "A result is also loaded on the oldest of those that --min-kernel covers, if QEMU is there");
}

void CommandLine::add_config(CLI::App& parser) {
  parser.add_option("--config", arguments.config, "The configuration, or none; default: bpftrim.yml if it is here")
      ->type_name("FILE")
      ->check(not_empty());
}

void CommandLine::add_traffic(CLI::App& parser) {
  parser.add_option("--packets", arguments.packets, "Traffic to run the programs on: pcap or pcapng")
      ->type_name("PCAP");
  add_repeatable(parser, "--map", "NAME=DUMP.json", arguments.maps, "A map's contents, from `bpftool map dump -j`");
  parser.add_option("--costs", arguments.costs, "A cost profile from `bpftrim profile`")->type_name("COSTS.json");
}

void CommandLine::add_jobs(CLI::App& parser) {
  parser.add_option("--jobs", arguments.jobs, "Threads; default: one for each processor")
      ->type_name("N")
      ->check(CLI::Range(1, 1024).description(""));
}

void CommandLine::add_record(CLI::App& parser) {
  parser.add_option("--rewrites", arguments.rewrites, "The steps: read if the file exists, then written")
      ->type_name("FILE");
}

void CommandLine::add_search(CLI::App& parser, const std::string& default_time) {
  parser.add_option("--time", arguments.time, "For the whole search and its proofs; default: " + default_time)
      ->type_name("SECONDS")
      ->check(seconds());
  parser
      .add_option("--deadline", arguments.deadline,
                  "For everything; what no kernel has checked by then stays unchanged")
      ->type_name("SECONDS")
      ->check(seconds());
  add_kernels(parser);
  parser.add_option("--isa", arguments.isa, "v1, v2, v3 or v4; default: the level that each program uses")
      ->type_name("LEVEL");
  parser.add_option("--min-kernel", arguments.min_kernel, "The oldest verifier to stay acceptable to; default: 5.10")
      ->type_name("X.Y");
  add_repeatable(parser, "--allow", "RULE", arguments.allow, "atomic-add or merge-shared");
  add_repeatable(parser, "--exclude", "PATTERN", arguments.exclude,
                 "Leave the functions alone whose name or section matches");
  add_repeatable(parser, "--resizable-map", "NAME", arguments.resizable_maps,
                 "The application changes this map's key or value size");
  parser.add_option("--goal", arguments.goal, "size or latency; default: size")
      ->type_name("GOAL")
      ->check(CLI::IsMember({"size", "latency"}).description(""));
  add_traffic(parser);
  add_config(parser);
  add_record(parser);
  parser.add_option("--reuse", arguments.reuse, "Further rewrite files to draw on, such as those of shards")
      ->type_name("FILE");
  parser.add_option("--seed", arguments.seed, "For the random choices; default: 1")->type_name("N");
  add_jobs(parser);
}

void CommandLine::add_brief_search(CLI::App& parser) {
  constexpr int kSeconds = 5;
  add_search(parser, std::to_string(kSeconds));
  parser.preparse_callback([this](std::size_t) { arguments.time = kSeconds; });
}

}  // namespace bpftrim

int main(int count, char** words) {
  using namespace bpftrim;
  std::set_terminate(give_up);
  std::signal(SIGXFSZ, SIG_IGN);  // A limit on the size of files then fails a write, as a full disk does.
  try {
    return CommandLine().run(count, words);
  } catch (const InputError& error) {
    return fail(kBadInput, error.what());
  } catch (const UnprovedStep& error) {
    return fail(kBadInput, error.what());
  } catch (const EnvironmentError& error) {
    return fail(kUndecided, error.what());
  } catch (const std::system_error& error) {  // Such as no room for another thread.
    return fail(kUndecided, fmt::format("the system refused a request: {}", error.what()));
  } catch (const std::bad_alloc&) {
    return fail(kUndecided, "out of memory");
  } catch (const std::exception& error) {
    return fail(kUndecided, fmt::format("internal error, please report it: {}", error.what()));
  }
}
