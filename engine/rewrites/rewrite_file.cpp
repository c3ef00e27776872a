#include "rewrites/rewrite_file.h"

#include <fmt/format.h>

#include <algorithm>

#include "isa/assembly.h"
#include "rewrites/certificate_text.h"
#include "support/paths.h"
#include "support/scanner.h"
#include "support/text.h"

namespace bpftrim {
namespace {

std::string one_line(std::string_view text) { return std::string(trim(printable(text))); }

void write_step(std::string& text, const StepRecord& step) {
  text += fmt::format("\n  step {} in {}\n", step.name, step.function);
  for (const std::string& note : step.notes) text += fmt::format("    # {}\n", one_line(note));
  if (step.move) text += fmt::format("    move {}..{} to {}\n", step.move->begin, step.move->end, step.move->to);
  for (const StepRecord::Hunk& hunk : step.hunks) {
    text += fmt::format("    at {}\n", hunk.at);
    for (const std::string& line : hunk.removed) text += fmt::format("    - {}\n", line);
    for (const std::string& line : hunk.added) text += fmt::format("    + {}\n", line);
  }
  for (const auto& [position, cut] : step.certificate) {
    text +=
        cut == Cut{} ? fmt::format("    cut {}\n", position) : fmt::format("    cut {}: {}\n", position, to_text(cut));
  }
}

std::string effort_text(SearchEffort effort) {
  return fmt::format("{} ms{}", effort.milliseconds, effort.converged ? " converged" : "");
}

void write_group(std::string& text, const GroupRecord& group) {
  text += fmt::format("\ngroup {}\n  object {}\n  input {}\n  result {}\n  options {}\n  effort {}\n", group.name,
                      one_line(group.object), group.input, group.result, to_text(group.settings),
                      effort_text(group.effort));

  for (const auto& [function, effort] : group.searched)
    text += fmt::format("  searched {} {}\n", function, effort_text(effort));
  for (const std::string& kernel : group.kernels) text += fmt::format("  loaded-on {}\n", one_line(kernel));
  for (const auto& [function, slots] : group.banned)
    text += fmt::format("  banned {} {}\n", function, fmt::join(slots, " "));
  for (const StepRecord& step : group.steps) write_step(text, step);
}

template <class Record>
void put_record(std::vector<Record>& records, Record record) {
  std::erase_if(records, [&](const Record& each) { return each.name == record.name; });
  records.push_back(std::move(record));
  std::ranges::sort(records, {}, &Record::name);
}

template <class Record>
void drop_record(std::vector<Record>& records, const std::string& name, std::vector<GroupRecord>& groups) {
  const auto found = std::ranges::find(records, name, &Record::name);
  if (found == records.end()) return;
  std::erase_if(groups, [&](const GroupRecord& group) { return group.is_for(found->object_name()); });
  records.erase(found);
}

}  // namespace

StepRecord StepRecord::of(const LandedStep& landed, const std::string& function, const Environment& environment) {
  StepRecord record{
      .name = landed.step.name, .function = function, .certificate = landed.step.certificate, .move = landed.step.move};
  for (std::size_t i = 0; i < landed.removed.size(); ++i) {
    Hunk& hunk = record.hunks.emplace_back(Hunk{landed.step.edits[i].begin});
    for (const Insn& insn : landed.removed[i]) hunk.removed.push_back(to_text(insn, environment));
    for (const Insn& insn : landed.step.edits[i].replacement) hunk.added.push_back(to_text(insn, environment));
  }
  return record;
}

bool StepRecord::has_references() const {
  const auto names_one = [](const std::string& text) { return text.find('@') != std::string::npos; };
  return std::ranges::any_of(hunks, [&](const Hunk& hunk) {
    return std::ranges::any_of(hunk.removed, names_one) || std::ranges::any_of(hunk.added, names_one);
  });
}

int StepRecord::slots_saved() const {
  const auto slots_of = [](std::string_view text) { return parse_insn(text.substr(0, text.find('@'))).slots(); };
  int saved = 0;
  for (const Hunk& hunk : hunks) {
    for (const std::string& text : hunk.removed) saved += slots_of(text);
    for (const std::string& text : hunk.added) saved -= slots_of(text);
  }
  return saved;
}

LandedStep StepRecord::resolve(const Environment& environment) const {
  const auto assemble = [&](const std::vector<std::string>& lines) {
    Code code;
    for (const std::string& text : lines) code.push_back(parse_insn(text, environment));
    return code;
  };
  LandedStep landed{{.name = name, .certificate = certificate, .move = move}};
  for (const Hunk& hunk : hunks) {
    landed.step.edits.push_back({hunk.at, hunk.at + hunk.removed.size(), assemble(hunk.added)});
    landed.removed.push_back(assemble(hunk.removed));
  }
  return landed;
}

bool GroupRecord::is_for(const std::string& object_name) const { return one_line(object) == one_line(object_name); }

SearchEffort GroupRecord::effort_on(const std::string& function) const {
  const auto found = searched.find(function);
  return found == searched.end() ? effort : found->second;
}

void GroupRecord::set_efforts(std::map<std::string, SearchEffort> by_function) {
  effort = {by_function.empty() ? 0 : by_function.begin()->second.milliseconds, true};
  for (const auto& [function, each] : by_function)
    effort = {std::min(effort.milliseconds, each.milliseconds), effort.converged && each.converged};
  std::erase_if(by_function, [&](const auto& function) { return function.second == effort; });
  searched = std::move(by_function);
}

std::map<std::string, StepList> GroupRecord::steps_by_function() const {
  std::map<std::string, StepList> lists;
  for (const StepRecord& step : steps) lists[step.function].push_back(&step);
  return lists;
}

std::string RewriteFile::text() const {
  std::string text = fmt::format("bpftrim-rewrites {}\n", specializations.empty() ? 2 : kVersion);
  for (const FusionRecord& fusion : fusions) text += fusion.text();
  for (const SpecializationRecord& specialization : specializations) text += specialization.text();
  for (const GroupRecord& group : groups) write_group(text, group);
  return text + "\nend\n";
}

bool RewriteFile::has_filters() const {
  return std::ranges::any_of(fusions, [](const FusionRecord& fusion) { return !fusion.programs; });
}

void RewriteFile::put_fusion(FusionRecord fusion) {
  drop_record(specializations, fusion.name, groups);
  put_record(fusions, std::move(fusion));
}

void RewriteFile::put_specialization(SpecializationRecord specialization) {
  drop_record(fusions, specialization.name, groups);
  put_record(specializations, std::move(specialization));
}

void RewriteFile::drop_result(const std::string& result) {
  drop_record(fusions, result, groups);
  drop_record(specializations, result, groups);
}

RecordIndex::RecordIndex(const RewriteFile& file) {
  for (const GroupRecord& group : file.groups) groups_.emplace(group.input, &group);
}

const GroupRecord* RecordIndex::find(const std::string& input, const std::string& object) const {
  const auto [first, last] = groups_.equal_range(input);
  if (first == last) return nullptr;
  const auto named = std::find_if(first, last, [&](const auto& entry) { return entry.second->is_for(object); });
  if (named != last) return named->second;
  const auto likeness = [&](const auto& entry) { return shared_ending(entry.second->object, object); };
  return std::ranges::max_element(first, last, {}, likeness)->second;
}

}  // namespace bpftrim
