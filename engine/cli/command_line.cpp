#include "cli/command_line.h"

#include <fmt/core.h>
#include <sched.h>

#include "driver/traffic.h"
#include "elf/file/libbpf.h"
#include "proof/splice/spelling.h"
#include "smt/solver.h"
#include "support/error.h"

namespace bpftrim {
namespace {

constexpr const char* kFooter = R"(Examples:
  bpftrim init build/*.bpf.o
  bpftrim optimize build/*.bpf.o -o trimmed/ --time 10 --rewrites bpftrim.rewrites
  bpftrim apply build/*.bpf.o -o trimmed/ --rewrites bpftrim.rewrites
  bpftrim check trimmed/*.o --kernel 5.10 --kernel 6.12 --budget instructions=4096
  bpftrim optimize --help

Exit codes: 0 done, holds or proved, 1 a gate failed or the programs differ, 2 bad input or usage,
3 undecided or the environment failed.)";

std::string version_line() {
  return fmt::format("bpftrim {} (Z3 {}, libbpf {})", BPFTRIM_VERSION, Z3Solver::version(), loaded_libbpf_version());
}

void add_kernels(CLI::App& parser, Project& project) {
  add_repeatable(
      parser, "--kernel", "NAME", project.kernels,
      "host, none, latest, a version such as 6.12 or 6.12/arm64, an image, a package or oci://IMAGE; "
      "default: host where permitted, else 6.12. A result is also loaded on the oldest of 5.10, 6.1 and 6.12 "
      "that --min-kernel covers, if QEMU is there");
}

void add_times(CLI::App& parser, OptimizeOptions& options, int default_seconds) {
  using Seconds = std::chrono::duration<double>;
  const auto add = [&](const std::string& flag, const std::function<void(const double&)>& set,
                       const std::string& help) {
    parser.add_option_function(flag, set, help)->type_name("SECONDS")->check(seconds());
  };
  options.time = Seconds(default_seconds);
  add(
      "--time", [&](double time) { options.time = Seconds(time); },
      fmt::format("For the whole search and its proofs; default: {}", default_seconds));
  add(
      "--deadline",
      [&](double time) {
        options.deadline = Clock::now() + std::chrono::duration_cast<Clock::duration>(Seconds(time));
      },
      "For everything; what no kernel has checked by then stays unchanged");
}

/// The options that steps depend on. An empty level or version stands for the default.
void add_settings(CLI::App& parser, SearchRequest& search) {
  Settings& settings = search.options.settings;
  const auto read_isa = [&](const std::string& text) {
    if (!text.empty()) settings.rules.isa = parse_isa(text);
  };
  const auto read_min_kernel = [&](const std::string& text) {
    search.sets_min_kernel = !text.empty();
    if (search.sets_min_kernel) settings.oldest_kernel = parse_kernel_version(text);
  };
  const auto read_rule = [&](const std::string& text) {
    search.sets_rules = true;
    allow(settings.rules, text);
  };
  add_parsed(parser, "--isa", "LEVEL", read_isa, "v1, v2, v3 or v4; default: the level that each program uses");
  add_parsed(parser, "--min-kernel", "X.Y", read_min_kernel,
             "The oldest verifier to stay acceptable to; default: 5.10");
  add_each_parsed(parser, "--allow", "RULE", read_rule, kOptInNames);
  add_repeatable(parser, "--exclude", "PATTERN", search.options.exclude,
                 "Leave the functions alone whose name or section matches");
  add_repeatable(parser, "--resizable-map", "NAME", settings.resizable_maps,
                 "The application changes this map's key or value size");
  add_parsed(
      parser, "--goal", "GOAL",
      [&](const std::string& text) {
        settings.goal = parse_goal(text);
        search.sets_goal = true;
      },
      "size, latency or verifier; default: size")
      ->check(CLI::IsMember({"size", "latency", "verifier"}).description(""));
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

CLI::Option* add_parsed(CLI::App& parser, const std::string& flag, const std::string& type, const ValueReader& read,
                        const std::string& help) {
  const auto take = [flag, read](const std::string& text) { at_origin(flag, [&] { read(text); }); };
  return parser.add_option_function<std::string>(flag, take, help)->type_name(type);
}

void add_each_parsed(CLI::App& parser, const std::string& flag, const std::string& type, const ValueReader& read,
                     const std::string& help) {
  using Texts = std::vector<std::string>;
  const auto take = [flag, read](const Texts& texts) { at_origin(flag, [&] { std::ranges::for_each(texts, read); }); };
  parser.add_option_function<Texts>(flag, take, help)->type_name(type)->allow_extra_args(false);
}

void add_traffic(CLI::App& parser, TrafficFiles& traffic, std::filesystem::path& costs) {
  add_value(parser, "--packets", "PCAP", traffic.packets, "Traffic to run the programs on: pcap or pcapng");
  add_repeatable(parser, "--map", "NAME=DUMP.json", traffic.maps, "A map's contents, from `bpftool map dump -j`");
  add_value(parser, "--costs", "COSTS.json", costs, "A cost profile from `bpftrim profile`");
}

void add_warm_ups(CLI::App& parser, std::vector<WarmUpFile>& warm_ups) {
  const auto read = [&](const std::string& text) { warm_ups.push_back(parse_warm_up(text)); };
  add_each_parsed(parser, "--warm-up", "[PROGRAM=]PCAP", read,
                  "Packets to run once beforehand, such as those that open connections");
}

void add_run_conditions(CLI::App& parser, TrafficFiles& traffic) {
  const auto read_slot = [&](const std::string& text) { traffic.slots.push_back(parse_filled_slot(text)); };
  const auto read_argument = [&](const std::string& text) { traffic.arguments.push_back(parse_trace_argument(text)); };
  add_value(parser, "--program", "PATTERN", traffic.program,
            "Run the programs whose name or section matches; default: those that no other tail-calls");
  add_each_parsed(parser, "--slot", "MAP:INDEX=PROGRAM", read_slot, "Programs run with this slot filled so");
  add_warm_ups(parser, traffic.warm_ups);
  add_each_parsed(parser, "--argument", "N=VALUE", read_argument,
                  "What tracing programs get as argument N, or as return: task, file, socket or a number");
  add_value(parser, "--configuration", "NAME", traffic.configuration, "The load configuration that programs run under")
      ->check(not_empty());
  add_constants(parser, traffic.globals, "Programs run with this value of a global variable");
}

void add_jobs(CLI::App& parser, std::size_t& threads) {
  cpu_set_t allowed{};
  threads = sched_getaffinity(0, sizeof allowed, &allowed) == 0 ? CPU_COUNT(&allowed) : 1;
  add_value(parser, "--jobs", "N", threads, "Threads; default: one for each processor")
      ->check(CLI::Range(1, 1024).description(""));
}

void add_record(CLI::App& parser, std::filesystem::path& rewrites) {
  add_value(parser, "--rewrites", "FILE", rewrites, "The steps: read if the file exists, then written");
}

void add_objects_and_output(CLI::App& parser, FilePaths& objects, std::filesystem::path& output) {
  add_value(parser, "objects", "IN.o", objects, "BPF objects")->required();
  add_value(parser, "-o,--output", "OUT", output, "A file for one input, else a folder. It may be the input")
      ->required();
}

void add_constants(CLI::App& parser, std::map<std::string, GlobalValue>& values, const std::string& help) {
  using Texts = std::vector<std::string>;
  parser.add_option_function<Texts>(
            "--set", [&](const Texts& texts) { values = parse_globals(texts, "--set"); }, help)
      ->type_name("VARIABLE=VALUE")
      ->allow_extra_args(false);
}

CommandLine::CommandLine() : app_("Makes BPF objects smaller, and proves every change.", "bpftrim") {
  app_.require_subcommand(0, 1);
  app_.set_version_flag("--version", version_line);
  app_.footer(kFooter);
  add_optimize_commands(*this);
  add_check_commands(*this);
  add_bench_commands(*this);
  add_fuse_commands(*this);
  add_specialize_command(*this);
  add_watch_commands(*this);
  add_setup_commands(*this);
}

ExitCode CommandLine::run(int count, char** words) {
  if (count > 2 && words[1] == kCompletionRequest) {
    console_.show(completions_of(app_, {words + 2, words + count}));
    return kDone;
  }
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
  if (projects_.contains(parser_)) read_configuration(*projects_.at(parser_));
  return command_(console_);
}

void CommandLine::read_configuration(Project& project) const {
  project.config_is_waived = config_ == "none";
  if (project.config_is_waived) return;
  if (const auto path = config_.empty() ? find_config({}) : config_) project.config = read_config(*path);
}

CLI::App& CommandLine::add_plain(const std::string& name, const std::string& summary, const std::string& example,
                                 const Command& command, CLI::App* parent) {
  CLI::App& parser = *(parent == nullptr ? app_ : *parent).add_subcommand(name, summary);
  parser.footer("Example: bpftrim " + example);
  parser.callback([this, command, &parser] {
    if (!parser.get_subcommands().empty()) return;
    command_ = command;
    parser_ = &parser;
  });
  return parser;
}

CLI::App& CommandLine::add(const std::string& name, const std::string& summary, const std::string& example,
                           const Command& command, CLI::App* parent) {
  CLI::App& parser = add_plain(name, summary, example, command, parent);
  parser.add_flag("--json", console_.json, "Print JSON in place of the table");
  if (name != "profile") add_value(parser, "--report", "FILE", console_.report, "Also write that JSON to a file");
  return parser;
}

void CommandLine::add_config(CLI::App& parser, Project& project) {
  projects_[&parser] = &project;
  add_value(parser, "--config", "FILE", config_, "The configuration, or none; default: bpftrim.yml if it is here")
      ->check(not_empty());
}

void CommandLine::add_project(CLI::App& parser, Project& project) {
  add_kernels(parser, project);
  add_config(parser, project);
}

void CommandLine::add_search(CLI::App& parser, SearchRequest& search, TrafficFiles& traffic, int default_seconds) {
  add_times(parser, search.options, default_seconds);
  add_kernels(parser, search.project);
  add_settings(parser, search);
  add_traffic(parser, traffic, search.costs);
  add_config(parser, search.project);
  add_record(parser, search.rewrites);
  add_value(parser, "--reuse", "FILE", search.reuse, "Further rewrite files to draw on, such as those of shards");
  add_value(parser, "--seed", "N", search.options.seed, "For the random choices; default: 1");
  add_jobs(parser, search.options.threads);
}

}  // namespace bpftrim
