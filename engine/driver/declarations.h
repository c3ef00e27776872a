#pragma once

#include <fmt/core.h>

#include <algorithm>

#include "driver/optimize/search_job.h"
#include "support/error.h"

// `fuse` and `specialize` both make results that the configuration may declare, and record them.

namespace bpftrim {

struct DeclarationKind {
  /// Such as "fusion".
  std::string_view noun;
  /// Its key in the configuration.
  std::string_view key;
  /// What a command line without a configuration must name.
  std::string_view operand;

  /// The names of the records that came from a configuration, and that `declared` no longer has. Throws InputError
  /// unless there is something to make or to drop, and a folder for the results.
  template <class Record, class Declared>
  [[nodiscard]] std::vector<std::string> dropped(const std::vector<Record>& records,
                                                 const std::vector<Declared>& declared, const Project& project,
                                                 const std::filesystem::path& folder) const {
    std::vector<std::string> names;
    for (const Record& record : records) {
      if (record.is_declared && std::ranges::count(declared, record.name, &Declared::output) == 0)
        names.push_back(record.name);
    }
    const std::filesystem::path& config = project.config.path;
    if (config.empty() && (names.empty() || !project.config_is_waived))
      throw InputError(fmt::format("there is no bpftrim.yml to declare {}s; name {}, or see --help", noun, operand));
    if (declared.empty() && names.empty())
      throw InputError(fmt::format(R"({}: declares no {} under "{}")", config.string(), noun, key));
    if (folder.empty()) throw InputError(fmt::format("name the folder for the declared {}s with -o", noun));
    return names;
  }

  [[nodiscard]] std::string drop_note(const std::filesystem::path& rewrites, const std::string& name) const {
    return fmt::format("{}: the {} {} is no longer declared, and is dropped", rewrites.string(), noun, name);
  }
};

/// From the current folder, so that a rewrite file does not depend on where the project lies.
inline std::string recorded_path(const std::filesystem::path& path) {
  return absolute(path).lexically_normal().lexically_proximate(std::filesystem::current_path()).string();
}

}  // namespace bpftrim
