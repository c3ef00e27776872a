#include "repair_figures.h"

#include <fmt/format.h>

#include <algorithm>
#include <nlohmann/json.hpp>
#include <set>

#include "elf/toolchain.h"
#include "repair/beside.h"
#include "support/command.h"

namespace bpftrim {
namespace {

struct RepairTally {
  int refused = 0;
  int repaired = 0;
  int lost = 0;
  int unproved = 0;
  int unexplained = 0;
  int run_beside = 0;
  int differing = 0;
};

std::vector<std::string> files_in(const std::filesystem::path& folder, std::string_view extension) {
  std::vector<std::string> files;
  for (const auto& entry : std::filesystem::directory_iterator(folder)) {
    if (entry.path().extension() == extension) files.push_back(entry.path());
  }
  std::ranges::sort(files);
  return files;
}

Finished run_on_all(const std::string& command, const std::vector<std::string>& objects,
                    const std::vector<std::string>& more) {
  std::vector<std::string> arguments{command};
  arguments.insert(arguments.end(), objects.begin(), objects.end());
  arguments.insert(arguments.end(), more.begin(), more.end());
  return EngineProcess(arguments).wait();
}

int refusals_in(const nlohmann::json& program, const char* side) {
  return static_cast<int>(std::ranges::count_if(
      program.at("kernels"), [&](const auto& kernel) { return !kernel.at(side).at("loaded").template get<bool>(); }));
}

/// On the first kernel that loads both and can run them.
void compare_runs(const nlohmann::json& file, const std::string& program,
                  const std::vector<std::unique_ptr<Kernel>>& kernels, RepairTally& tally) {
  const Object original = Object::parse(read_file(file.at("input").get<std::string>()), "the original");
  const Object result = Object::parse(read_file(file.at("output").get<std::string>()), "the result");
  for (const std::unique_ptr<Kernel>& kernel : kernels) {
    if (!kernel->load(original, {index_of(original, program)}).at(0).loaded) continue;
    const RunsBeside runs = run_beside(*kernel, original, result, program);
    if (runs.inputs == 0) continue;
    ++tally.run_beside;
    tally.differing += runs.differences > 0 ? 1 : 0;
    return;
  }
}

/// The kind of cause that `explain` gives, by object and program.
std::map<std::pair<std::string, std::string>, std::string> causes_in(const std::vector<std::string>& objects,
                                                                     const std::string& kernel) {
  std::map<std::pair<std::string, std::string>, std::string> causes;
  const auto report = nlohmann::json::parse(run_on_all("explain", objects, {"--json", "--kernel", kernel}).out);
  for (const nlohmann::json& file : report.at("objects")) {
    for (const nlohmann::json& program : file.at("programs")) {
      const auto explanation = program.at("kernels").at(0).value("explanation", nlohmann::json::object());
      causes[{file.at("input"), program.at("name")}] = explanation.value("kind", "other");
    }
  }
  return causes;
}

RepairTally repair_all(const std::string& name, const std::vector<std::string>& objects,
                       const std::vector<std::string>& kernel_names) {
  const std::string folder = scratch_file(name).string() + '/';
  const std::string rewrites = scratch_file(name + ".rewrites");
  std::vector<std::string> flags{"--json", "--time", "30", "-o", folder, "--rewrites", rewrites};
  for (const std::string& kernel : kernel_names) flags.insert(flags.end(), {"--kernel", kernel});
  const Finished optimized = run_on_all("optimize", objects, flags);
  if (optimized.code != 0) throw std::runtime_error(optimized.err);
  RepairTally tally{.unproved = run_on_all("verify", objects, {folder, "--rewrites", rewrites}).code};

  auto causes = causes_in(objects, kernel_names.back());
  std::vector<std::unique_ptr<Kernel>> kernels;
  if (!host_kernel_problem()) kernels.push_back(open_kernel("host"));
  kernels.push_back(open_kernel(kernel_names.back()));
  Table rows({"object", "program", ">slots", ">after", ">verified", "repairs, or the cause that is left"});
  const auto report = nlohmann::json::parse(optimized.out);
  for (const nlohmann::json& file : report.at("objects")) {
    for (const nlohmann::json& program : file.at("programs")) {
      const bool loads = refusals_in(program, "after") == 0;
      tally.lost += refusals_in(program, "after") > refusals_in(program, "before") ? 1 : 0;
      if (refusals_in(program, "before") == 0) continue;
      ++tally.refused;
      std::set<std::string> kinds;
      for (const auto& repair : program.value("repairs", nlohmann::json::array())) kinds.insert(repair.at("kind"));
      if (loads) {
        ++tally.repaired;
        compare_runs(file, program.at("name"), kernels, tally);
      } else {
        kinds = {causes[{file.at("input"), program.at("name")}]};
        tally.unexplained += static_cast<int>(kinds.count("other"));
      }
      rows.add({std::filesystem::path(file.at("input").get<std::string>()).filename(), program.at("name"),
                program.at("slots_before").dump(), program.at("slots_after").dump(),
                loads ? program.at("kernels").back().at("after").at("verified_instructions").dump() : "refused",
                fmt::format("{}", fmt::join(kinds, ", "))});
    }
  }
  fmt::print("\n{}{} repairs ran beside their originals. No kernel loads or runs the other originals.\n", rows.text(),
             tally.run_beside);
  return tally;
}

void add_rows(const std::string& title, const RepairTally& tally, int target, Scorecard& card) {
  card.add(title + ", repaired", fmt::format("{} of {}", tally.repaired, tally.refused), std::to_string(target),
           tally.repaired >= target);
  card.add(title + ", left without a cause", std::to_string(tally.unexplained), "0", tally.unexplained == 0);
  const int faults = tally.lost + tally.unproved + tally.differing;
  card.add(title + ", lost, unproved or different", std::to_string(faults), "0", faults == 0);
}

}  // namespace

void report_refused_cases(const std::filesystem::path& folder, Scorecard& card) {
  std::vector<std::string> objects;
  for (const std::string& source : files_in(folder, ".c")) {
    objects.push_back(scratch_file(std::filesystem::path(source).stem().string() + ".o"));
    run(fmt::format("{} -O2 -g -target bpf -idirafter /usr/include/{} -c '{}' -o '{}'", kClang, BPFTRIM_MULTIARCH,
                    source, objects.back()));
  }
  add_rows("Refused cases on 5.10, 6.1 and 6.12", repair_all("cases", objects, {"5.10", "6.1", "6.12"}), 9, card);
}

void report_refused_set(const std::filesystem::path& folder, Scorecard& card) {
  add_rows("Refused set on 6.12", repair_all("refused", files_in(folder, ".o"), {"6.12"}), 23, card);
}

}  // namespace bpftrim
