#include <algorithm>

#include "cli/command_line.h"
#include "cli/reports.h"
#include "formats/cost_file.h"
#include "support/error.h"

namespace bpftrim {
namespace {

constexpr std::string_view kStandardOutput = "-";

struct CheckFlags {
  CheckRequest request;
  std::vector<std::string> budgets;
  std::vector<std::string> warnings;
  std::filesystem::path csv;
  std::filesystem::path junit;
};

void deliver(const Console& console, const std::filesystem::path& path, const std::string& text) {
  if (path == kStandardOutput) {
    console.show(text);
  } else {
    write_file(path, text);
  }
}

/// Without a table, what fails goes to standard error.
void publish_report(const Console& console, const CheckReport& report, const std::string& table) {
  console.publish(console.json || !console.report.empty() ? to_json(report) : "", table);
  for (const Finding& finding : report.findings) {
    if (table.empty() && finding.level >= Level::Undecided) warn(to_text(finding));
  }
}

ExitCode exit_code_of(const CheckReport& report) {
  if (report.checks_budgets && gravest(report.findings) == Level::Failure) return kDiffers;
  return std::ranges::count(report.findings, Level::Undecided, &Finding::level) > 0 ? kUndecided : kDone;
}

ExitCode run_check(CheckFlags flags, const Console& console) {
  if (int{console.json} + int{flags.csv == kStandardOutput} + int{flags.junit == kStandardOutput} > 1)
    throw InputError("only one of --json, --csv - and --junit - can have standard output");
  CheckRequest& request = flags.request;
  for (const std::string& text : flags.budgets) request.budgets.push_back(parse_budget_flag(text, false));
  for (const std::string& text : flags.warnings) request.budgets.push_back(parse_budget_flag(text, true));
  const CheckReport report =
      check_objects(request, console.frontend({{flags.csv, "the CSV"}, {flags.junit, "the JUnit report"}}));
  if (!flags.csv.empty()) deliver(console, flags.csv, to_csv(report.measurement));
  if (!flags.junit.empty()) deliver(console, flags.junit, to_junit(report.measurement, report.findings));
  const bool shows_table = !console.json && flags.csv != kStandardOutput && flags.junit != kStandardOutput;
  publish_report(console, report, shows_table ? to_table(report) : "");
  return exit_code_of(report);
}

/// Adds what `stats`, `check` and `explain` share.
void add_request(CommandLine& line, CLI::App& parser, CheckRequest& request) {
  request.engine = BPFTRIM_VERSION;
  add_value(parser, "objects", "OBJ", request.objects, "BPF objects")->required();
  line.add_project(parser, request.project);
  add_value(parser, "--base", "DIR", request.base, "To compare with: a folder of objects, an object, a report, or none")
      ->check(not_empty());
  add_repeatable(parser, "--program", "PATTERN", request.programs, "Only the programs whose name or section matches");
}

CLI::App& add_measuring(CommandLine& line, const std::string& name, const std::string& summary,
                        const std::string& example, const std::shared_ptr<CheckFlags>& flags) {
  CLI::App& parser =
      line.add(name, summary, example, [flags](const Console& console) { return run_check(*flags, console); });
  add_request(line, parser, flags->request);
  add_value(parser, "--csv", "FILE", flags->csv, "Also write veristat's columns; - for standard output");
  add_value(parser, "--junit", "FILE", flags->junit, "Also write JUnit XML; - for standard output");
  return parser;
}

struct ExplainFlags {
  CheckRequest request{.explains_all = true};
  std::filesystem::path html;
  std::size_t top = 5;
};

ExitCode run_explain(const ExplainFlags& flags, const Console& console) {
  if (std::ranges::count(flags.request.project.kernel_sources(), "none", &KernelSource::name) > 0)
    throw InputError("explain asks a kernel's verifier, so --kernel cannot be none");
  if (console.json && flags.html == kStandardOutput)
    throw InputError("only one of --json and --html - can have standard output");
  const CheckReport report = check_objects(flags.request, console.frontend({{flags.html, "the page"}}));
  if (!flags.html.empty()) deliver(console, flags.html, explanation_page(report, flags.top));
  const bool shows_table = !console.json && flags.html != kStandardOutput;
  publish_report(console, report, shows_table ? explanation_table(report, flags.top) : "");
  return exit_code_of(report);
}

void add_explain(CommandLine& line) {
  const auto flags = std::make_shared<ExplainFlags>();
  CLI::App& parser = line.add("explain", "Show where a verifier's work goes, and why it refuses a program",
                              "explain build/filter.bpf.o --kernel 6.1 --base main-build --html work.html",
                              [flags](const Console& console) { return run_explain(*flags, console); });
  add_request(line, parser, flags->request);
  add_value(parser, "--html", "FILE", flags->html,
            "Also write a page with the annotated source; - for standard output");
  add_value(parser, "--top", "N", flags->top, "How many loops, branches, lines and functions to list; default: 5")
      ->check(CLI::Range(1, 1'000'000).description(""));
}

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
  add_traffic(parser, request.traffic, request.costs);
  add_run_conditions(parser, request.traffic);
  parser.add_flag("--newest", request.on_newest, "Of several kernels, use only the newest that is not emulated");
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

void add_check_commands(CommandLine& line) {
  add_measuring(line, "stats", "Measure programs: size, stack, maps, and each verifier's work",
                "stats build/*.bpf.o --kernel host --kernel 5.10", std::make_shared<CheckFlags>());
  const auto flags = std::make_shared<CheckFlags>();
  flags->request.checks_budgets = true;
  CLI::App& parser =
      add_measuring(line, "check", "Fail if a program no longer loads, or is over a budget",
                    "check build/*.bpf.o --base main-build --budget instructions=+5% --warn stack=80%", flags);
  add_repeatable(
      parser, "--budget", "[PATTERN:]METRIC=LIMIT", flags->budgets,
      "Fail above a limit on instructions, verified-instructions, stack, maps, jit-bytes, or a workload's "
      "calls or time: 400, growth "
      "such as +20, +5% or '+5% or +50', or a share of the kernel's limit such as 80%. For coverage, the least share");
  add_repeatable(parser, "--warn", "[PATTERN:]METRIC=LIMIT", flags->warnings, "Only warn above a limit");
  parser.add_flag("--accept-growth", flags->request.accepts_growth,
                  "Let growth over the base exceed its budgets, and say so");
  add_explain(line);
}

void add_bench_commands(CommandLine& line) {
  add_bench(line);
  add_profile(line);
}

}  // namespace bpftrim
