#include "formats/rewrites/updates.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/file.h>

#include <algorithm>
#include <cerrno>

#include "support/error.h"
#include "support/hash.h"

namespace bpftrim {
namespace {

bool does_as_well(const StepList& steps, const StepList& other, Goal goal) {
  if (common_prefix(steps, other) == other.size()) return true;
  return goal == Goal::Size && !steps.empty() && slots_saved_by(steps) >= slots_saved_by(other);
}

void add_beside_rival(std::vector<GroupRecord>& groups, GroupRecord record) {
  const auto rival = std::ranges::find_if(groups, [&](const GroupRecord& other) {
    return other.input == record.input && other.path == record.path && other.is_for_namesake_of(record.object) &&
           other.is_spare == record.is_spare && (!record.is_spare || other.text() == record.text());
  });
  if (rival == groups.end()) {
    groups.push_back(std::move(record));
    return;
  }
  const auto rank = [](const GroupRecord& each) { return std::pair(each.slots_saved(), each.effort); };
  if (rival->settings != record.settings || rank(*rival) <= rank(record)) std::swap(*rival, record);
  GroupRecord spare = spare_of(std::move(record), &*rival);
  if (!spare.steps.empty()) groups.push_back(std::move(spare));
}

namespace fs = std::filesystem;

/// The folder is what gets locked: the file is replaced by each writer and may not exist yet, and a lock file would be
/// left in the user's repository. The kernel lifts the lock however the process ends.
Descriptor lock_folder_of(const fs::path& file) {
  std::error_code ignored;
  if (fs::is_other(file, ignored)) return Descriptor();
  const fs::path folder = fs::weakly_canonical(fs::absolute(file)).parent_path();
  fs::create_directories(folder, ignored);
  Descriptor lock(::open(folder.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC));
  if (!lock || TEMP_FAILURE_RETRY(::flock(lock.get(), LOCK_EX)) != 0) {
    throw EnvironmentError(fmt::format("{}: cannot be written, since its folder cannot be locked: {}", file.string(),
                                       std::generic_category().message(errno)));
  }
  return lock;
}

}  // namespace

GroupRecord spare_of(GroupRecord old, const GroupRecord* current,
                     const std::function<bool(const std::string&)>& was_retried) {
  std::map<std::string, StepList> taken;
  if (current != nullptr) taken = current->steps_by_function();
  std::set<std::string> done;
  for (const auto& [function, steps] : old.steps_by_function()) {
    if (does_as_well(taken[function], steps, old.settings.goal) || (was_retried && was_retried(function)))
      done.insert(function);
  }
  std::erase_if(old.steps, [&](const StepRecord& step) { return done.contains(step.function); });
  old.is_spare = true;
  return old;
}

void GroupChanges::remove(const GroupRecord& record) { removed_.insert(digest(record.text())); }

void GroupChanges::apply_to(RewriteFile& file) const {
  // Objects of one name stay in the order in which they came, so that a run which finds nothing changes nothing.
  std::map<std::string, std::size_t> arrival;
  for (const GroupRecord& group : file.groups) arrival.emplace(group.path, arrival.size());
  for (const GroupRecord& group : added_) arrival.emplace(group.path, arrival.size());
  std::erase_if(file.groups, [&](const GroupRecord& group) { return removed_.contains(digest(group.text())); });
  for (const GroupRecord& group : added_) add_beside_rival(file.groups, group);
  std::ranges::stable_sort(file.groups, {}, [&](const GroupRecord& group) {
    return std::tie(group.object, arrival.at(group.path), group.is_spare);
  });
}

RewriteFile read_rewrites_if_any(const fs::path& path) {
  std::error_code ignored;
  return fs::exists(path, ignored) ? RewriteFile::read(path) : RewriteFile{path.string()};
}

ResultFiles::ResultFiles(const fs::path& rewrites, const std::function<void(RewriteFile&)>& change) {
  if (rewrites.empty()) return;
  lock_ = lock_folder_of(rewrites);
  RewriteFile file = read_rewrites_if_any(rewrites);
  change(file);
  files_.add(rewrites, file.text());
}

void ResultFiles::commit() {
  files_.commit();
  lock_ = Descriptor();
}

}  // namespace bpftrim
