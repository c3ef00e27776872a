#include "engine.h"

#include <malloc.h>

#include <chrono>
#include <fstream>
#include <nlohmann/json.hpp>

#include "support/command.h"
#include "support/scanner.h"

namespace bpftrim {
namespace {

ProgramFigures figures_of(const nlohmann::json& program) {
  ProgramFigures figures{program.at("section"), program.value("slots_before", 0), program.value("slots_after", 0),
                         program.value("banned_slots", 0)};
  for (const nlohmann::json& kernel : program.value("kernels", nlohmann::json::array())) {
    const nlohmann::json& verdict = kernel.contains("before") ? kernel.at("before") : kernel;
    figures.verdicts.push_back({verdict.at("loaded"), verdict.at("verified_instructions")});
    ProgramFigures::Verdict& added = figures.verdicts.back();
    if (kernel.contains("after") && kernel.at("after").is_object())
      added.verified_after = kernel.at("after").at("verified_instructions");
    for (const nlohmann::json& spot : verdict.value("/explanation/hot_spots"_json_pointer, nlohmann::json::array())) {
      if (spot.at("kind") == "line") added.in_lines += spot.at("instructions").get<std::int64_t>();
      if (spot.at("kind") == "loop" && added.costliest_loop == 0) added.costliest_loop = spot.value("line", 0);
    }
  }
  return figures;
}

TimeFigures time_of(const nlohmann::json& timing) {
  if (!timing.at("measured")) return {.program = timing.at("name"), .obstacle = timing.at("reason")};
  const auto calls = [&](const char* key) { return timing.at(key).is_null() ? 0 : timing.at(key).value("total", 0.0); };
  const nlohmann::json& change = timing.at("change");
  return {timing.at("nanoseconds_before"),
          change.at("nanoseconds"),
          change.at("low"),
          change.at("high"),
          timing.at("verdict"),
          timing.at("same_results"),
          timing.at("name"),
          "",
          calls("calls_before"),
          calls("calls_after")};
}

/// A child's peak memory starts from that of its parent, so the parent's has to come down first.
void forget_own_peak() {
  malloc_trim(0);
  std::ofstream("/proc/self/clear_refs") << "5";
}

void read_search(const nlohmann::json& report, EngineRun& run) {
  const nlohmann::json& search = report.at("search");
  run.search_seconds = report.at("seconds").at("search");
  run.kernel_seconds = report.at("seconds").at("kernels");
  run.has_converged = search.at("converged");
  run.functions = search.at("functions");
  run.functions_visited = search.at("functions_visited");
  run.enumerated_candidates = search.at("enumerated_candidates");
  run.chain_candidates = search.at("chain_candidates");
  run.chain_seconds = search.at("chain_processor_seconds");
  for (const nlohmann::json& point : search.at("course"))
    run.course.emplace_back(point.at("seconds"), point.at("slots"));
}

}  // namespace

EngineRun run_engine(const std::string& command, const Paths& objects, const std::string& flags,
                     const std::vector<std::string>& more) {
  std::vector<std::string> arguments{command, "--json"};
  arguments.insert(arguments.end(), objects.begin(), objects.end());
  for (const std::string_view flag : split(flags, ' ')) arguments.emplace_back(flag);
  arguments.insert(arguments.end(), more.begin(), more.end());

  forget_own_peak();
  const auto start = std::chrono::steady_clock::now();
  const Finished finished = EngineProcess(arguments).wait();
  EngineRun run{.seconds = std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count(),
                .peak_mebibytes = finished.peak_mebibytes};
  if (finished.code > 1) throw std::runtime_error(finished.err);

  const nlohmann::json report = nlohmann::json::parse(finished.out);
  run.slots_before = report.at("totals").value("slots_before", 0);
  run.slots_after = report.at("totals").value("slots_after", 0);
  for (const nlohmann::json& object : report.at("objects")) {
    std::vector<ProgramFigures>& programs = run.objects.emplace_back();
    for (const nlohmann::json& program : object.value("programs", nlohmann::json::array()))
      programs.push_back(figures_of(program));
    for (const nlohmann::json& timing : object.value("latency", nlohmann::json::array()))
      run.times.push_back(time_of(timing));
  }
  if (command == "optimize") read_search(report, run);
  return run;
}

std::vector<TimeFigures> run_bench(const std::filesystem::path& before, const std::filesystem::path& after,
                                   const std::vector<std::string>& flags) {
  std::vector<std::string> arguments{"bench", "--json", before, after};
  arguments.insert(arguments.end(), flags.begin(), flags.end());
  const Finished finished = EngineProcess(arguments).wait();
  if (finished.code != 0) throw std::runtime_error(finished.err);
  const nlohmann::json report = nlohmann::json::parse(finished.out);
  std::vector<TimeFigures> times;
  for (const nlohmann::json& timing : report.at("programs")) times.push_back(time_of(timing));
  return times;
}

}  // namespace bpftrim
