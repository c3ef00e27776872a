#include "formats/rewrites/rewrite_file.h"

#include <fmt/format.h>

#include <algorithm>
#include <ranges>
#include <utility>

#include "support/files.h"
#include "support/scanner.h"
#include "support/text.h"

namespace bpftrim {
namespace {

namespace fs = std::filesystem;

std::string one_line(std::string_view text) { return std::string(trim(printable(text))); }

/// `last` is the step before it in its group, if any.
void write_step(std::string& text, const GroupRecord& group, const StepRecord& step, const StepRecord* last) {
  const auto found = group.numberings.find(step.function);
  const Numbering numbering = found == group.numberings.end() ? Numbering() : found->second;
  if (last != nullptr && (last->function != step.function || last->is_positional)) last = nullptr;
  if (step.is_positional) {
    text += fmt::format("\nstep {} in {}\n", step.name, step.function);
  } else {
    if (last == nullptr) text += fmt::format("\nfunction {}\n", step.function);
    if (last == nullptr && !numbering.is_plain()) text += fmt::format("numbers {}\n", numbering.text());
    text += fmt::format("{} {}\n", last != nullptr && last->is_preparation ? "then" : "\nstep", step.name);
  }
  for (const std::string& note : step.notes) text += fmt::format("# {}\n", one_line(note));
  text += body_text(step, numbering);
}

std::string effort_text(SearchEffort effort) {
  if (effort.has_converged()) return "converged";
  return effort.done == 0 ? fmt::format("stage {}", effort.stage)
                          : fmt::format("stage {} at {}", effort.stage, effort.done);
}

std::string path_line(const std::string& path) {
  return path.empty() ? "" : fmt::format("  path {}\n", one_line(path));
}

std::string group_text(const GroupRecord& group) {
  std::string text = fmt::format("\ngroup {}\n{}  object {}\n{}  input {}\n  result {}\n  options {}\n", group.name,
                                 group.is_spare ? "  spare\n" : "", one_line(group.object), path_line(group.path),
                                 group.input, group.result, to_text(group.settings));
  text += fmt::format("  checker {}\n  effort {}\n", group.checker, effort_text(group.effort));
  for (const auto& [function, effort] : group.searched)
    text += fmt::format("  searched {} {}\n", function, effort_text(effort));
  for (const std::string& kernel : group.kernels) text += fmt::format("  loaded-on {}\n", one_line(kernel));
  for (const auto& [function, slots] : group.banned)
    text += fmt::format("  banned {} {}\n", function, fmt::join(slots, " "));
  for (const std::string& note : group.notes) text += fmt::format("# {}\n", one_line(note));
  const StepRecord* last = nullptr;
  for (const StepRecord& step : group.steps) write_step(text, group, step, std::exchange(last, &step));
  return text;
}

int lowest_version_for(const RewriteFile& file) {
  const auto has_path = [](const auto& record) { return !record.path.empty(); };
  const auto is_fused = [](const SpecializationRecord& record) { return record.fusion.has_value(); };
  if (!file.groups.empty() || std::ranges::any_of(file.specializations, is_fused)) return RewriteFile::kVersion;
  if (std::ranges::any_of(file.fusions, has_path) || std::ranges::any_of(file.specializations, has_path)) return 4;
  return file.specializations.empty() ? 2 : 3;
}

fs::path full_path(const fs::path& path) { return (fs::current_path() / path).lexically_normal(); }

fs::path real_path(const fs::path& path) {
  std::error_code ignored;
  return fs::weakly_canonical(full_path(path), ignored);
}

/// Where the file really lies, since several folders may link to it.
fs::path folder_of(const RewriteFile& file) { return real_path(file.name).parent_path(); }

fs::path located(const RewriteFile& file, const std::string& recorded_path) {
  return (folder_of(file) / recorded_path).lexically_normal();
}

std::vector<RecordedSource> sources_of(const FusionRecord& record) { return record.sources; }
std::vector<RecordedSource> sources_of(const SpecializationRecord& record) { return {record.source}; }

/// Removes the fusions or specializations that `is_gone`, and the steps on their results unless `stays`.
template <class Record, class IsGone, class Stays>
void drop_records(std::vector<Record>& records, std::vector<GroupRecord>& groups, IsGone is_gone, Stays stays) {
  std::erase_if(records, [&](const Record& record) {
    if (!is_gone(record)) return false;
    std::erase_if(groups, [&](const GroupRecord& group) {
      return group.is_for(record.object_name()) && (group.path.empty() || group.path == record.path) && !stays(group);
    });
    return true;
  });
}

template <class Record>
void put_record(RewriteFile& file, std::vector<Record>& records, Record record, const fs::path& output) {
  if (!output.empty()) record.path = file.path_to(output);
  const auto is_absent_namesake = [&](const auto& old) { return old.name == record.name && file.is_absent(old.path); };
  auto absent = static_cast<std::size_t>(std::ranges::count_if(records, is_absent_namesake));
  const auto is_replaced = [&](const auto& old) {
    if (old.name != record.name) return false;
    return old.is_declared || record.is_declared || old.path.empty() || file.leads_to(old.path, output) ||
           sources_of(old) == sources_of(record) ||
           (is_absent_namesake(old) && absent-- > RewriteFile::kMostAbsentNamesakes);
  };
  const auto is_on_new_result = [&](const GroupRecord& group) {
    return group.is_for(record.object_name()) && (output.empty() || group.path == record.path);
  };
  drop_records(file.fusions, file.groups, is_replaced, is_on_new_result);
  drop_records(file.specializations, file.groups, is_replaced, is_on_new_result);
  records.push_back(std::move(record));
  std::ranges::sort(records, {}, [](const Record& each) { return std::tie(each.name, each.path); });
}

}  // namespace

bool GroupRecord::is_for_namesake_of(const std::string& object_name) const {
  return shared_ending(one_line(object), one_line(object_name)) > 0 || is_for(object_name);
}

bool GroupRecord::is_for(const std::string& object_name) const { return one_line(object) == one_line(object_name); }

SearchEffort GroupRecord::effort_on(const std::string& function) const {
  const auto found = searched.find(function);
  return found == searched.end() ? effort : found->second;
}

void GroupRecord::set_efforts(std::map<std::string, SearchEffort> by_function) {
  effort =
      by_function.empty() ? SearchEffort{SearchEffort::kConverged} : std::ranges::min(std::views::values(by_function));
  std::erase_if(by_function, [&](const auto& function) { return function.second == effort; });
  searched = std::move(by_function);
}

std::map<std::string, StepList> GroupRecord::steps_by_function() const {
  std::map<std::string, StepList> lists;
  for (const StepRecord& step : steps) lists[step.function].push_back(&step);
  return lists;
}

int GroupRecord::slots_saved() const {
  int saved = 0;
  for (const StepRecord& step : steps) saved += step.slots_saved();
  return saved;
}

std::string GroupRecord::text() const { return group_text(*this); }

std::string RewriteFile::text() const {
  const int version = lowest_version_for(*this);
  std::string text = fmt::format("bpftrim-rewrites {}\n", version);
  for (const FusionRecord& fusion : fusions) text += fusion.text() + path_line(fusion.path);
  for (const SpecializationRecord& each : specializations) text += each.text() + path_line(each.path);
  for (const GroupRecord& group : groups) text += group_text(group);
  return text + "\nend\n";
}

std::string RewriteFile::path_to(const fs::path& object) const {
  // The path as it was written does not show where links lead on this machine.
  const fs::path written = full_path(object).lexically_proximate(full_path(name).parent_path());
  const bool leads_there = real_path(located(*this, written)) == real_path(object);
  return one_line((leads_there ? written : full_path(object).lexically_proximate(folder_of(*this))).string());
}

bool RewriteFile::leads_to(const std::string& recorded_path, const fs::path& object) const {
  if (recorded_path.empty()) return false;
  if (recorded_path == path_to(object)) return true;
  std::error_code ignored;
  const fs::path recorded = fs::canonical(located(*this, recorded_path), ignored);
  return !recorded.empty() && recorded == fs::canonical(object, ignored);
}

bool RewriteFile::is_absent(const std::string& recorded_path) const {
  std::error_code ignored;
  return !recorded_path.empty() && !fs::exists(located(*this, recorded_path), ignored);
}

bool RewriteFile::has_filters() const {
  return std::ranges::any_of(fusions, [](const FusionRecord& fusion) { return !fusion.programs; });
}

void RewriteFile::put_fusion(FusionRecord fusion, const fs::path& output) {
  put_record(*this, fusions, std::move(fusion), output);
}

void RewriteFile::put_specialization(SpecializationRecord specialization, const fs::path& output) {
  put_record(*this, specializations, std::move(specialization), output);
}

void RewriteFile::drop_result(const std::string& result) {
  const auto is_it = [&](const auto& record) { return record.name == result; };
  const auto none = [](const GroupRecord&) { return false; };
  drop_records(fusions, groups, is_it, none);
  drop_records(specializations, groups, is_it, none);
}

RecordIndex::RecordIndex(const RewriteFile& file) : file_(file) {
  for (const GroupRecord& group : file.groups) groups_.emplace(group.input, &group);
}

std::vector<const GroupRecord*> RecordIndex::having(const std::vector<std::string>& inputs, bool is_spare) const {
  std::vector<const GroupRecord*> found;
  for (const std::string& input : inputs) {
    for (auto [entry, last] = groups_.equal_range(input); entry != last; ++entry) {
      if (entry->second->is_spare == is_spare) found.push_back(entry->second);
    }
  }
  return found;
}

const GroupRecord* RecordIndex::find(const std::vector<std::string>& inputs, const std::string& object,
                                     const fs::path& path) const {
  const auto likeness = [&](const GroupRecord& group) {
    return std::tuple(group.is_for_namesake_of(object), file_.leads_to(group.path, path),
                      shared_ending(group.path.empty() ? group.object : group.path, full_path(path)),
                      group.is_for(object));
  };
  const GroupRecord* best = nullptr;
  for (const GroupRecord* group : having(inputs, false)) {
    if (best == nullptr || likeness(*group) > likeness(*best)) best = group;
  }
  return best;
}

std::vector<const GroupRecord*> RecordIndex::spares(const std::vector<std::string>& inputs) const {
  return having(inputs, true);
}

}  // namespace bpftrim
