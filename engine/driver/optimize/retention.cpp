// Which records of a rewrite file a run replaces, and which of their steps it keeps.
//
// An object is known by its path, since neither its name nor its code will do: bpf2go calls the object of every package
// bpf_bpfel.o, and an edit changes all digests. A step leaves the file when its function has been searched with the
// step at hand, or has other steps that do as well. Until then it is spare. Two limits keep the file from growing
// without end where that never happens, or where every build has another folder.

#include <fmt/core.h>

#include <algorithm>
#include <ranges>

#include "driver/group_work.h"
#include "driver/optimize/earlier_runs.h"
#include "support/files.h"

namespace bpftrim {
namespace {

constexpr std::size_t kMostSparesOfAGroup = 4;

class Retention {
 public:
  Retention(const RecordedInput& recorded, const RewriteFile& own, GroupChanges& changes,
            std::vector<std::string>& warnings)
      : recorded_(recorded), input_(*recorded.input), own_(own), changes_(changes), warnings_(warnings) {
    for (std::size_t i = 0; i < input_.groups.size(); ++i) {
      const GroupRecord& record = recorded.groups.at(i);
      for (const std::string& each : input_digests(input_, input_.groups[i])) by_digest_[each] = &record;
      compiled_[record.name] = result_digests(input_, input_.groups[i]);
      for (const std::size_t index : input_.groups[i].functions) {
        const Function& function = input_.function(index);
        if (!function.untouchable) is_searched_[function.name] = record.effort_on(function.name).has_visited();
      }
    }
  }

  /// `others` are the paths of the run's inputs, which are not taken for this one's earlier places.
  void replace_own_records(const std::set<std::string>& others) {
    const std::set<std::string> former = former_paths(others);
    std::vector<const GroupRecord*> replaced;
    std::set<std::string> optimized_in_place;
    for (const GroupRecord& old : own_.groups) {
      if (!old.is_for_namesake_of(input_.name)) continue;
      if (old.path.empty() ? !is_named_alike(old) : !former.contains(old.path) && !own_.leads_to(old.path, input_.path))
        continue;
      replaced.push_back(&old);
      if (leads_to_input(old)) optimized_in_place.insert(old.name);
    }
    for (const GroupRecord* old : replaced) {
      changes_.remove(*old);
      // The compiler still makes the code that these start from.
      if (optimized_in_place.contains(old->name) && !by_digest_.contains(old->input) && !old->steps.empty()) {
        add(*old);
      } else {
        keep_untried(*old);
      }
    }
  }

  /// Callers put the run's file in the place of a cached one, so that must not lose steps either.
  void draw_on(const RewriteFile& reused) {
    for (const GroupRecord& old : reused.groups) {
      if (is_named_alike(old) && !leads_to_input(old)) keep_untried(old);
    }
  }

  void add_records() {
    for (const GroupRecord& record : recorded_.groups) add(record);
    for (auto& [name, spares] : spares_) {
      std::ranges::stable_sort(spares, std::greater{}, &GroupRecord::slots_saved);
      if (spares.size() > kMostSparesOfAGroup) {
        warnings_.push_back(fmt::format("{}: keeps the untried steps of only the {} best versions of {} in {}",
                                        own_.name, kMostSparesOfAGroup, name, input_.name));
        spares.resize(kMostSparesOfAGroup);
      }
      for (GroupRecord& spare : spares) add(std::move(spare));
    }
  }

 private:
  /// For a record whose path is unknown. A release that wrote none told objects apart by their names alone.
  [[nodiscard]] bool is_named_alike(const GroupRecord& old) const {
    const std::filesystem::path name = old.object;
    const bool is_same_object =
        old.is_for(input_.name) ||
        shared_ending(name, std::filesystem::absolute(input_.path)) == std::distance(name.begin(), name.end());
    return is_same_object && old.is_for_namesake_of(input_.name) && compiled_.contains(old.name);
  }

  [[nodiscard]] bool leads_to_input(const GroupRecord& old) const {
    const auto same = compiled_.find(old.name);
    return !old.is_spare && !old.steps.empty() && !by_digest_.contains(old.input) && same != compiled_.end() &&
           same->second.contains(old.result);
  }

  /// The paths that the object has moved from: there is no file, and all code that was recorded there is here now.
  /// Other absent objects may just not be built at present, and stay until there are too many with this one's programs.
  std::set<std::string> former_paths(const std::set<std::string>& others) {
    std::vector<std::string> paths;
    std::map<std::string, std::vector<const GroupRecord*>> records;
    for (const GroupRecord& old : own_.groups) {
      if (!old.is_for_namesake_of(input_.name) || others.contains(old.path) || !own_.is_absent(old.path)) continue;
      if (!records.contains(old.path)) paths.push_back(old.path);
      records[old.path].push_back(&old);
    }
    const auto is_here = [&](const GroupRecord* old) { return old->is_spare || by_digest_.contains(old->input); };
    const auto has_name_here = [&](const GroupRecord* old) { return compiled_.contains(old->name); };
    std::set<std::string> former;
    std::size_t kept = 0;
    for (const std::string& path : std::views::reverse(paths)) {
      if (std::ranges::all_of(records[path], is_here)) {
        former.insert(path);
      } else if (std::ranges::any_of(records[path], has_name_here) && ++kept > RewriteFile::kMostAbsentNamesakes) {
        former.insert(path);
        warnings_.push_back(fmt::format("{}: {} no longer exists, and is taken for an earlier version of {}", own_.name,
                                        path, input_.path.string()));
      }
    }
    return former;
  }

  void keep_untried(const GroupRecord& old) {
    const auto current = by_digest_.find(old.input);
    GroupRecord spare =
        spare_of(old, current == by_digest_.end() ? nullptr : current->second, [&](const std::string& function) {
          // The steps of a function that is gone may fit any other, as they do when it was only renamed.
          const auto found = is_searched_.find(function);
          return found == is_searched_.end() ? recorded_.is_searched : found->second;
        });
    for (const GroupRecord& kept : spares_[old.name]) {
      if (kept.input == spare.input && kept.settings == spare.settings) spare = spare_of(std::move(spare), &kept);
    }
    if (!spare.steps.empty()) spares_[old.name].push_back(std::move(spare));
  }

  void add(GroupRecord record) {
    record.object = input_.name;
    record.path = own_.path_to(input_.path);
    changes_.add(std::move(record));
  }

  const RecordedInput& recorded_;
  const Input& input_;
  const RewriteFile& own_;
  GroupChanges& changes_;
  std::vector<std::string>& warnings_;
  /// The new records by each `input` that a record of their code can have.
  std::map<std::string, const GroupRecord*> by_digest_;
  /// The digests of each group's compiled code, by its name.
  std::map<std::string, std::set<std::string>> compiled_;
  /// For each function that may be changed.
  std::map<std::string, bool> is_searched_;
  /// By the name of their group.
  std::map<std::string, std::vector<GroupRecord>> spares_;
};

}  // namespace

GroupChanges changes_for(const std::vector<RecordedInput>& recorded, const std::vector<RewriteFile>& earlier,
                         std::vector<std::string>& warnings) {
  const RewriteFile none;
  const RewriteFile& own = earlier.empty() ? none : earlier.front();
  std::set<std::string> paths;
  for (const RecordedInput& each : recorded) paths.insert(own.path_to(each.input->path));
  GroupChanges changes;
  for (const RecordedInput& each : recorded) {
    Retention retention(each, own, changes, warnings);
    retention.replace_own_records(paths);
    for (std::size_t i = 1; i < earlier.size(); ++i) retention.draw_on(earlier[i]);
    retention.add_records();
  }
  return changes;
}

}  // namespace bpftrim
