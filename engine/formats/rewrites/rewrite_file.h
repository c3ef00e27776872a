#pragma once

#include <filesystem>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "formats/rewrites/records.h"
#include "formats/rewrites/step_record.h"
#include "formats/rewrites/step_text.h"

namespace bpftrim {

/// Raise this whenever the checker or the verifier model comes to refuse steps that a release has recorded. Such steps
/// are then left out of older records with a warning, while a wrong step of this revision stays an error.
constexpr int kCheckerRevision = 2;

/// The steps of some programs that share functions.
struct GroupRecord {
  std::string name;
  std::string object;
  /// Where the object was, from the folder of the file. Files before version 4 do not say.
  std::string path;
  /// Digests of all that the steps depend on, and of the code that they give.
  std::string input;
  std::string result;
  Settings settings;
  /// The revision of the checker that proved the steps.
  int checker = kCheckerRevision;
  /// A spare group is never applied. It holds steps that a later search is to try again.
  bool is_spare = false;
  /// What every function of the group has had.
  SearchEffort effort;
  /// The functions that have had more, as in the file of a shard.
  std::map<std::string, SearchEffort> searched;
  /// The releases of the kernels that loaded the result.
  std::vector<std::string> kernels;
  /// By function, as in `FunctionHistory::banned`.
  std::map<std::string, std::set<std::uint32_t>> banned;
  /// What the steps save on each source line, for the reader.
  std::vector<std::string> notes;
  /// By function, where its lines do not have the numbers of their slots.
  std::map<std::string, Numbering> numberings;
  std::vector<StepRecord> steps;

  [[nodiscard]] bool is_for(const std::string& object_name) const;
  /// Whether its object has the same file name, in whichever folder.
  [[nodiscard]] bool is_for_namesake_of(const std::string& object_name) const;
  [[nodiscard]] bool is_from_older_checker() const { return checker < kCheckerRevision; }
  [[nodiscard]] SearchEffort effort_on(const std::string& function) const;
  /// Fills `effort` and `searched` from the efforts of all functions that may be changed.
  void set_efforts(std::map<std::string, SearchEffort> by_function);
  [[nodiscard]] std::map<std::string, StepList> steps_by_function() const;
  [[nodiscard]] int slots_saved() const;
  [[nodiscard]] std::string text() const;
};

struct RewriteFile {
  /// The latest. A file without groups is written in the lowest version from 2 on that holds its records.
  static constexpr int kVersion = 5;
  /// How many objects of one name and with the same programs keep their records although their files are gone.
  static constexpr std::size_t kMostAbsentNamesakes = 8;

  /// Its path, which messages name and the paths of its records start from.
  std::string name;
  std::vector<GroupRecord> groups;
  // No two of these have one name and one path.
  std::vector<FusionRecord> fusions;
  std::vector<SpecializationRecord> specializations;

  /// These throw InputError, in one line with the file's name and the line's number.
  static RewriteFile parse(std::string_view text, const std::string& name);
  static RewriteFile read(const std::filesystem::path& path);
  [[nodiscard]] std::string text() const;

  /// What a record of this file has as the `path` of an object.
  [[nodiscard]] std::string path_to(const std::filesystem::path& object) const;
  [[nodiscard]] bool leads_to(const std::string& recorded_path, const std::filesystem::path& object) const;
  /// Whether a record names a path at which there is no file.
  [[nodiscard]] bool is_absent(const std::string& recorded_path) const;

  /// Whether some fusion is of seccomp filters.
  [[nodiscard]] bool has_filters() const;
  // These replace the earlier record of the result. One of the same name stays if it has other inputs and was written
  // to another folder, unless either is declared.
  void put_fusion(FusionRecord fusion, const std::filesystem::path& output = {});
  void put_specialization(SpecializationRecord specialization, const std::filesystem::path& output = {});
  /// Removes a fusion or a specialization, and the steps on its result.
  void drop_result(const std::string& result);
};

/// The groups of a file by their `input`. The file must outlive it, unchanged.
class RecordIndex {
 public:
  explicit RecordIndex(const RewriteFile& file);

  /// The group with one of these digests that is not spare. The object's name and path decide only between several.
  [[nodiscard]] const GroupRecord* find(const std::vector<std::string>& inputs, const std::string& object,
                                        const std::filesystem::path& path = {}) const;
  [[nodiscard]] std::vector<const GroupRecord*> spares(const std::vector<std::string>& inputs) const;

 private:
  [[nodiscard]] std::vector<const GroupRecord*> having(const std::vector<std::string>& inputs, bool is_spare) const;

  const RewriteFile& file_;
  std::multimap<std::string_view, const GroupRecord*> groups_;
};

}  // namespace bpftrim
