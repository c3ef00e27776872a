#pragma once

#include <filesystem>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "rewrites/settings.h"
#include "search/progress.h"

namespace bpftrim {

/// A step as the file has it. Its instructions stay text until there is a function to resolve their references in.
struct StepRecord {
  struct Hunk {
    Position at = 0;
    std::vector<std::string> removed;
    std::vector<std::string> added;
  };

  std::string name;
  std::string function;
  /// The source lines, for the reader.
  std::vector<std::string> notes;
  std::vector<Hunk> hunks;
  Certificate certificate;
  /// Where it stands in the file that it was read from.
  int line = 0;

  static StepRecord of(const LandedStep& landed, const std::string& function, const Environment& environment);
  [[nodiscard]] bool has_references() const;
  /// Throws InputError if it names a reference that the function lacks.
  [[nodiscard]] LandedStep resolve(const Environment& environment) const;
};

/// The steps of some programs that share functions.
struct GroupRecord {
  std::string name;
  std::string object;
  /// Digests of all that the steps depend on, and of the code that they give.
  std::string input;
  std::string result;
  Settings settings;
  /// The `--time` that the group was searched with, in milliseconds, and whether that search ran to its end.
  std::int64_t effort = 0;
  bool converged = false;
  /// The releases of the kernels that loaded the result.
  std::vector<std::string> kernels;
  /// By function, as in `Progress::banned`.
  std::map<std::string, std::set<std::uint32_t>> banned;
  std::vector<StepRecord> steps;

  [[nodiscard]] bool is_for(const std::string& object_name) const;
};

struct RewriteFile {
  static constexpr int kVersion = 1;

  /// For messages.
  std::string name;
  std::vector<GroupRecord> groups;

  /// These throw InputError, in one line with the file's name and the line's number.
  static RewriteFile parse(std::string_view text, const std::string& name);
  static RewriteFile read(const std::filesystem::path& path);
  [[nodiscard]] std::string text() const;

  /// The group with this digest. The object's name decides only between several.
  [[nodiscard]] const GroupRecord* find(const std::string& input, const std::string& object) const;
};

}  // namespace bpftrim
