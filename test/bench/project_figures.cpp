#include "project_figures.h"

#include <fmt/format.h>

#include <algorithm>
#include <nlohmann/json.hpp>
#include <set>

#include "elf/toolchain.h"
#include "engine.h"
#include "kernel/scoped_variable.h"
#include "support/command.h"

namespace bpftrim {
namespace {

std::set<std::filesystem::path> entries_of(const std::filesystem::path& folder) {
  return {std::filesystem::directory_iterator(folder), {}};
}

struct FirstGate {
  double seconds = 0;
  nlohmann::json report;
};

FirstGate run_init(std::vector<std::string> arguments) {
  arguments.insert(arguments.begin(),
                   {"init", "--json", "--force", "--workflow", "none", "-o", scratch_file("first.yml")});
  const auto start = std::chrono::steady_clock::now();
  const Finished finished = EngineProcess(arguments).wait();
  if (finished.code != 0) throw std::runtime_error(finished.err);
  return {std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count(),
          nlohmann::json::parse(finished.out)};
}

}  // namespace

void report_profiler_kernels(const std::filesystem::path& object, const std::filesystem::path& config,
                             Scorecard& card) {
  fmt::print("\nThe OpenTelemetry profiler on kernels by name\n");
  const std::filesystem::path arm64 = std::filesystem::path(object).replace_extension("arm64");
  for (const auto& [kernel, file] : {std::pair("6.18", object), {"7.3", object}, {"6.12/arm64", arm64}}) {
    const EngineRun run = run_engine("stats", {file}, "", {"--kernel", kernel, "--config", config});
    const auto loading = std::ranges::count_if(run.objects.at(0), [](const ProgramFigures& program) {
      return !program.verdicts.empty() && std::ranges::all_of(program.verdicts, &ProgramFigures::Verdict::loaded);
    });
    card.add(fmt::format("The profiler's programs that load on {}", kernel),
             fmt::format("{} of {}", loading, run.objects.at(0).size()), "35", loading >= 35);
  }
  const ScopedVariable emulation("BPFTRIM_ACCEL", "tcg");
  const double seconds = run_init({object, "--kernel", "6.12"}).seconds;
  card.add("init on the profiler, with an emulated 6.12", fmt::format("{:.0f} s", seconds), "120 s", seconds < 120);
}

void report_first_gates(const std::filesystem::path& projects, Scorecard& card) {
  fmt::print("\ninit with no flags, and then check\n");
  for (const std::filesystem::path& project : entries_of(projects)) {
    const std::set<std::filesystem::path> objects = entries_of(project);
    const auto [seconds, report] = run_init({objects.begin(), objects.end()});
    std::vector<std::string> check{"check", "--config", scratch_file("first.yml")};
    check.insert(check.end(), objects.begin(), objects.end());
    const int verdict = EngineProcess(check).wait().code;
    std::vector<std::string> kernels;
    for (const nlohmann::json& kernel : report.at("kernels")) kernels.push_back(kernel.at("name"));
    fmt::print("{}: {:.0f} s, on {}\n", project.filename().string(), seconds, fmt::join(kernels, ", "));
    for (const nlohmann::json& program : report.at("programs")) {
      if (!program.at("cause").is_null())
        fmt::print("  {}: {}\n", program.at("name").dump(), program.at("cause").dump());
    }
    const int loading = report.at("totals").at("loading");
    const int programs = report.at("totals").at("programs");
    const double walked = loading == 0 ? 0 : report.at("totals").at("coverage_percent").get<double>();
    card.add(project.filename().string() + " after init",
             fmt::format("{} of {} load, {}% walked, check exits with {}", loading, programs, walked, verdict),
             "95%, 90%, 0", 100 * loading >= 95 * programs && walked >= 90 && verdict == 0);
  }
}

}  // namespace bpftrim
