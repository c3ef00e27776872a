#include "driver/command.h"

#include <fmt/core.h>

#include <algorithm>
#include <cstdlib>

#include "driver/declared_workloads.h"
#include "elf/file/foreign.h"
#include "kernel/vm/stock.h"
#include "workload/map_dump.h"

namespace bpftrim {
namespace {

namespace fs = std::filesystem;

void announce_boot(const std::string& name, const Frontend& frontend) {
  std::error_code ignored;
  if (std::ranges::count(kStockKernels, name, &StockKernel::name) > 0) {
    frontend.warn(fmt::format("starting Linux {} in a VM, after fetching its image if need be", name));
  } else if (name != "host" && fs::exists(name, ignored)) {
    frontend.warn(fmt::format("starting {} in a VM", name));
  }
}

std::string default_kernel(const Frontend& frontend) {
  if (const char* chosen = std::getenv("BPFTRIM_DEFAULT_KERNEL"); chosen != nullptr && *chosen != '\0') return chosen;
  const auto problem = host_kernel_problem();
  if (problem)
    frontend.warn(fmt::format("using Linux 6.12 in a VM, as this machine's kernel is out of reach: {}", *problem));
  return problem ? "6.12" : "host";
}

}  // namespace

bool is_among(const fs::path& path, const FilePaths& others) {
  std::error_code ignored;
  return std::ranges::any_of(others, [&](const fs::path& other) { return fs::equivalent(path, other, ignored); });
}

std::vector<ResultPath> result_paths(const std::vector<Input>& inputs, const FilePaths& outputs) {
  std::vector<ResultPath> results;
  results.reserve(inputs.size());
  for (std::size_t i = 0; i < inputs.size(); ++i) results.push_back({outputs[i], inputs[i].path});
  return results;
}

void Frontend::check_files(const FilePaths& inputs, const std::vector<ResultPath>& results,
                           const FileUses& others) const {
  const auto identity = [](const fs::path& path) {
    std::error_code ignored;
    return fs::weakly_canonical(fs::absolute(path), ignored);
  };
  std::map<fs::path, std::string> roles;
  const auto claim = [&](const fs::path& path, const std::string& role) {
    std::error_code ignored;
    if (path.empty() || fs::is_other(path, ignored)) return;
    const auto [entry, is_new] = roles.try_emplace(identity(path), role);
    if (!is_new && entry->second != role)
      throw InputError(fmt::format("{}: cannot be both {} and {}", path.string(), entry->second, role));
  };
  for (const fs::path& input : inputs) {
    const auto replaces_it = [&](const ResultPath& result) {
      return result.input == input && identity(result.output) == identity(input);
    };
    if (!input.empty() && std::ranges::none_of(results, replaces_it)) claim(input, "an input");
  }
  for (const auto& [output, input] : results) {
    claim(output, input.empty() ? "the result" : "the result of " + input.string());
    require_writable(output);
  }
  for (const auto& [path, role] : others) claim(path, role);
  for (const auto& [path, role] : reports) {
    claim(path, role);
    require_writable(path);
  }
}

FilePaths Frontend::bpf_objects(const FilePaths& paths) const {
  std::vector<std::string> notes;
  FilePaths objects = without_foreign(paths, notes);
  std::ranges::for_each(notes, warn);
  return objects;
}

FileUses Project::beside(FileUses others) const {
  for (const DeclaredWorkload& declared : config.workloads) others = traffic_of(declared).beside(std::move(others));
  others.push_back({config.path, "the configuration"});
  for (const std::string& name : kernel_names()) {
    if (std::error_code ignored; fs::is_regular_file(name, ignored)) others.push_back({name, "a kernel image"});
  }
  return others;
}

FileUses TrafficFiles::beside(FileUses others) const {
  others.push_back({packets, "the capture"});
  for (const WarmUpFile& warm_up : warm_ups) others.push_back({warm_up.packets, "the capture"});
  for (const std::string& dump : maps) others.push_back({split_dump_argument(dump).file, "a map dump"});
  return others;
}

Kernels open_kernels(const Project& project, const Frontend& frontend, const KernelProblem& on_problem,
                     Deadline deadline) {
  std::vector<std::string> names = project.kernel_names();
  if (names.empty()) names.push_back(default_kernel(frontend));
  if (const auto nones = std::ranges::count(names, "none"); nones > 0 && nones < std::ssize(names))
    throw InputError("--kernel none cannot stand beside another kernel");
  Kernels kernels;
  for (auto name = names.begin(); name != names.end(); ++name) {
    if (*name == "none" || std::find(names.begin(), name, *name) != name) continue;
    announce_boot(*name, frontend);
    try {
      kernels.push_back(open_kernel(*name, deadline));
    } catch (const EnvironmentError& error) {
      if (!on_problem) throw;
      on_problem(*name, error.what());
    }
  }
  return kernels;
}

}  // namespace bpftrim
