#include "engine.h"

#include <chrono>
#include <nlohmann/json.hpp>

#include "support/command.h"
#include "support/scanner.h"

namespace bpftrim {
namespace {

ProgramFigures figures_of(const nlohmann::json& program) {
  ProgramFigures figures{program.at("section"), program.value("slots_before", 0), program.value("slots_after", 0),
                         program.value("banned_slots", 0)};
  for (const nlohmann::json& kernel : program.at("kernels")) {
    const nlohmann::json& verdict = kernel.contains("before") ? kernel.at("before") : kernel;
    figures.verdicts.push_back({verdict.at("loaded"), verdict.at("verified_instructions")});
  }
  return figures;
}

}  // namespace

EngineRun run_engine(const std::string& command, const Paths& objects, const std::string& flags,
                     const std::filesystem::path& output) {
  std::vector<std::string> arguments{command, "--json"};
  arguments.insert(arguments.end(), objects.begin(), objects.end());
  for (const std::string_view flag : split(flags, ' ')) arguments.emplace_back(flag);
  if (!output.empty()) arguments.insert(arguments.end(), {"-o", output});

  const auto start = std::chrono::steady_clock::now();
  const Finished finished = EngineProcess(arguments).wait();
  EngineRun run{.seconds = std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count(),
                .peak_mebibytes = finished.peak_mebibytes};
  if (finished.code > 1) throw std::runtime_error(finished.err);

  const nlohmann::json report = nlohmann::json::parse(finished.out);
  for (const nlohmann::json& object : report.at("objects")) {
    for (const nlohmann::json& program : object.at("programs")) run.programs.push_back(figures_of(program));
  }
  if (command != "optimize") return run;
  run.kernel_seconds = report.at("seconds").at("kernels");
  run.slots_before = report.at("totals").at("slots_before");
  run.slots_after = report.at("totals").at("slots_after");
  run.chain_candidates = report.at("search").at("chain_candidates");
  run.chain_seconds = report.at("search").at("chain_processor_seconds");
  return run;
}

}  // namespace bpftrim
