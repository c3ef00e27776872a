#include "driver/command.h"

#include <fmt/core.h>

#include <algorithm>

#include "driver/declared_workloads.h"
#include "elf/file/foreign.h"
#include "workload/map_dump.h"

namespace bpftrim {

namespace fs = std::filesystem;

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
  for (const KernelSource& source : kernel_sources()) {
    for (const std::string& part : source.has_siblings() ? std::vector<std::string>() : source.parts) {
      if (!is_url(part)) others.push_back({part, "a kernel image"});
    }
  }
  return others;
}

FileUses TrafficFiles::beside(FileUses others) const {
  others.push_back({packets, "the capture"});
  for (const WarmUpFile& warm_up : warm_ups) others.push_back({warm_up.packets, "the capture"});
  for (const std::string& dump : maps) others.push_back({split_dump_argument(dump).file, "a map dump"});
  return others;
}

std::vector<KernelSource> Project::kernel_sources() const {
  if (kernels.empty()) return config.kernels;
  std::vector<KernelSource> sources;
  for (const std::string& text : kernels) {
    const auto is_meant = [&](const KernelSource& each) { return each.name == text; };
    std::vector<KernelSource> known = config.kernels;
    for (const KernelSource& each : config.kernels) {
      for (const Machine* machine : {&kAmd64, &kArm64}) {
        if (each.has_siblings()) known.push_back(each.sibling_for(*machine));
      }
    }
    const auto configured = std::ranges::find_if(known, is_meant);
    add_distinct(sources, configured == known.end() ? parse_kernel(text) : *configured);
  }
  if (sources.size() > 1 && std::ranges::count(sources, KernelSource::Kind::None, &KernelSource::kind) > 0)
    throw InputError("--kernel none cannot stand beside another kernel");
  return sources;
}

}  // namespace bpftrim
