#pragma once

#include <filesystem>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "rewrites/fusion_record.h"
#include "rewrites/settings.h"
#include "rewrites/specialization_record.h"
#include "search/progress.h"

namespace bpftrim {

/// A step as the file has it. Its instructions stay text until there is a function to resolve their references in.
struct StepRecord {
  struct Hunk {
    Position at = 0;
    std::vector<std::string> removed;
    std::vector<std::string> added;

    bool operator==(const Hunk&) const = default;
  };

  std::string name;
  std::string function;
  /// The source lines, for the reader.
  std::vector<std::string> notes;
  std::vector<Hunk> hunks;
  Certificate certificate;
  std::optional<BlockMove> move;
  /// Where it stands in the file that it was read from.
  int line = 0;

  static StepRecord of(const LandedStep& landed, const std::string& function, const Environment& environment);
  [[nodiscard]] bool has_references() const;
  [[nodiscard]] int slots_saved() const;
  /// Throws InputError if it names a reference that the function lacks.
  [[nodiscard]] LandedStep resolve(const Environment& environment) const;
};

using StepList = std::vector<const StepRecord*>;

/// The time that some code was searched with, and whether that search ran to its end.
struct SearchEffort {
  std::int64_t milliseconds = 0;
  bool converged = false;

  bool operator==(const SearchEffort&) const = default;
};

/// The steps of some programs that share functions.
struct GroupRecord {
  std::string name;
  std::string object;
  /// Digests of all that the steps depend on, and of the code that they give.
  std::string input;
  std::string result;
  Settings settings;
  /// What every function of the group has had.
  SearchEffort effort;
  /// The functions that have had more, as in the file of a shard.
  std::map<std::string, SearchEffort> searched;
  /// The releases of the kernels that loaded the result.
  std::vector<std::string> kernels;
  /// By function, as in `Progress::banned`.
  std::map<std::string, std::set<std::uint32_t>> banned;
  std::vector<StepRecord> steps;

  [[nodiscard]] bool is_for(const std::string& object_name) const;
  [[nodiscard]] SearchEffort effort_on(const std::string& function) const;
  /// Fills `effort` and `searched` from the efforts of all functions that may be changed.
  void set_efforts(std::map<std::string, SearchEffort> by_function);
  [[nodiscard]] std::map<std::string, StepList> steps_by_function() const;
};

struct RewriteFile {
  /// The latest. Only a file with a specialization needs it.
  static constexpr int kVersion = 3;

  /// For messages.
  std::string name;
  std::vector<GroupRecord> groups;
  // No two of these have one name.
  std::vector<FusionRecord> fusions;
  std::vector<SpecializationRecord> specializations;

  /// These throw InputError, in one line with the file's name and the line's number.
  static RewriteFile parse(std::string_view text, const std::string& name);
  static RewriteFile read(const std::filesystem::path& path);
  [[nodiscard]] std::string text() const;

  /// Whether some fusion is of seccomp filters.
  [[nodiscard]] bool has_filters() const;
  // These replace the fusion or the specialization of that name, if there is one.
  void put_fusion(FusionRecord fusion);
  void put_specialization(SpecializationRecord specialization);
  /// Removes a fusion or a specialization, and the steps on its result.
  void drop_result(const std::string& result);
};

/// The groups of a file by their `input`. The file must outlive it, unchanged.
class RecordIndex {
 public:
  explicit RecordIndex(const RewriteFile& file);

  /// The group with this digest. The object's name decides only between several.
  [[nodiscard]] const GroupRecord* find(const std::string& input, const std::string& object) const;

 private:
  std::multimap<std::string_view, const GroupRecord*> groups_;
};

}  // namespace bpftrim
