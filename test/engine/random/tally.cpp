#include "random/tally.h"

#include <fmt/format.h>

namespace bpftrim {
namespace {

class MarkdownTable {
 public:
  explicit MarkdownTable(const std::vector<std::string>& headings)
      : text_(fmt::format("| {} |\n|", fmt::join(headings, " | "))) {
    for (std::size_t column = 0; column < headings.size(); ++column) text_ += "---|";
    text_ += '\n';
  }

  void add_row(const std::string& label, const std::vector<std::size_t>& counts) {
    text_ += "| " + label;
    for (const std::size_t count : counts) text_ += fmt::format(" | {}", fmt::group_digits(count));
    text_ += " |\n";
  }

  [[nodiscard]] const std::string& text() const { return text_; }

 private:
  std::string text_;
};

std::string table_of_kernels(const TrialCounts& counts) {
  using enum TrialLoad;
  MarkdownTable table({"Kernel", "Not asked", "Originals refused", "Originals loaded", "Lost loads"});
  for (std::size_t target = 0; target < trial_kernels().size(); ++target) {
    table.add_row(trial_kernels()[target]->name(),
                  {counts.loads(target, NotAsked), counts.loads(target, OriginalIsRefused),
                   counts.originals_loaded(target), counts.loads(target, Lost)});
  }
  return table.text();
}

std::string table_of_features(const TrialTally& tally) {
  std::vector<std::string> headings{"Feature", "Trials", "Compared"};
  for (const auto& target : trial_kernels()) headings.push_back(target->name());
  headings.emplace_back("Lost loads");
  MarkdownTable table(headings);
  for (const auto& [feature, counts] : tally.by_feature) {
    std::vector row{counts.trials, counts.compared};
    for (std::size_t target = 0; target < trial_kernels().size(); ++target)
      row.push_back(counts.originals_loaded(target));
    row.push_back(counts.lost_loads());
    table.add_row(traits_of(feature).name, row);
  }
  return table.text();
}

}  // namespace

void TrialCounts::add(const TrialRecord& record) {
  programs += record.programs;
  ++trials;
  compared += record.is_compared ? 1 : 0;
  differing += record.differs ? 1 : 0;
  changed += record.is_changed ? 1 : 0;
  reached += record.is_reached ? 1 : 0;
  for (std::size_t target = 0; target < record.loads.size(); ++target) ++outcomes[{target, record.loads[target]}];
}

std::size_t TrialCounts::loads(std::size_t target, TrialLoad outcome) const {
  const auto found = outcomes.find({target, outcome});
  return found == outcomes.end() ? 0 : found->second;
}

std::size_t TrialCounts::lost_loads() const {
  std::size_t sum = 0;
  for (const auto& [key, count] : outcomes) sum += key.second == TrialLoad::Lost ? count : 0;
  return sum;
}

void TrialTally::add(const TrialRecord& record) {
  all.add(record);
  by_source[{record.command, record.source}].add(record);
  for (const RandomFeature feature : record.features) by_feature[feature].add(record);
  for (const std::string& name : record.changes) ++changes[name];
}

std::string TrialTally::table_of_runs() const {
  MarkdownTable table({"Command", "Source", "Programs", "Trials", "Compared", "Changed", "Reached", "Differ"});
  const auto add = [&](const std::string& label, const TrialCounts& counts) {
    table.add_row(label,
                  {counts.programs, counts.trials, counts.compared, counts.changed, counts.reached, counts.differing});
  };
  for (const auto& [key, counts] : by_source) add(fmt::format("`{}` | {}", key.first, key.second), counts);
  add("All |", all);
  return table.text();
}

std::string TrialTally::tables() const {
  return table_of_runs() + '\n' + table_of_kernels(all) + '\n' + table_of_features(*this);
}

}  // namespace bpftrim
