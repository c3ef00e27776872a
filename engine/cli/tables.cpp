#include "cli/tables.h"

#include <fmt/format.h>

#include "cli/bench_output.h"
#include "cli/table_parts.h"

namespace bpftrim {
namespace {

using std::to_string;

std::string skipped_notes(const std::string& file, const std::vector<SkippedFunction>& skipped) {
  std::string notes;
  for (const SkippedFunction& function : skipped)
    notes += note(file, function.name, "copied unchanged: " + function.reason);
  return notes;
}

std::string coverage_sentences(const OptimizeReport& report) {
  const auto [functions, visited] = report.effort.coverage;
  std::string text;
  if (report.shard.count > 1)
    text += fmt::format(" Shard {} of {} has {} of the functions.", report.shard.index, report.shard.count, functions);
  if (visited < functions) text += fmt::format(" The time sufficed to visit {} of {} functions.", visited, functions);
  return text;
}

std::string first_few(const Row& items) {
  constexpr std::size_t kShown = 5;
  if (items.size() <= kShown + 1) return fmt::format("{}", fmt::join(items, ", "));
  return fmt::format("{} and {} more", fmt::join(items.begin(), items.begin() + kShown, ", "), items.size() - kShown);
}

/// The columns have the verdicts under the default setup. This has one line for each other.
std::string setup_notes(const OptimizeReport::File& file, const std::vector<KernelName>& kernels) {
  std::string notes;
  for (std::size_t setup = 1; setup < file.setups.size(); ++setup) {
    Row verdicts;
    for (std::size_t kernel = 0; kernel < kernels.size(); ++kernel) {
      Row refused;
      std::size_t loaded = 0;
      for (const OptimizeReport::Program& program : file.programs) {
        if (program.setups.empty()) continue;
        if (program.setups[setup].after[kernel].loaded) {
          ++loaded;
        } else {
          refused.push_back(program.name);
        }
      }
      if (loaded + refused.size() == 0) continue;
      verdicts.push_back(fmt::format("{} loads {} of {}", kernels[kernel].name, loaded, loaded + refused.size()));
      if (!refused.empty()) verdicts.back() += fmt::format(" (refused as compiled too: {})", first_few(refused));
    }
    if (verdicts.empty()) continue;
    notes += note(file.input, "under " + file.setups[setup].name, fmt::format("{}", fmt::join(verdicts, "; ")));
  }
  return notes;
}

std::string unwalked_notes(const OptimizeReport::File& file) {
  if (file.setups.empty()) return "";
  if (!file.unwalked) return note(file.input, "dead code", "the deadline came before changes in it were looked for");
  std::string notes;
  for (const UnwalkedCode& code : *file.unwalked) {
    Row places;
    for (const SourceLine& line : code.lines) places.push_back(fmt::format("{}:{}", line.file, line.line));
    notes += note(file.input, code.function,
                  fmt::format("no verifier walked {} changed instruction{}, dead as loaded{}{}", code.instructions,
                              code.instructions == 1 ? "" : "s", places.empty() ? "" : ": ", first_few(places)));
  }
  return notes;
}

std::string latency_notes(const OptimizeReport::File& file) {
  std::string notes;
  for (const BenchResult& time : file.latency) {
    if (!time.before || !time.after) continue;
    notes += note(file.input, time.program,
                  fmt::format("{:.1f} -> {:.1f} ns, {}{}", *time.before, *time.after, verdict_of(time),
                              time.difference ? "" : ": " + time.obstacle));
    if (time.disagreement)
      notes += note(file.input, time.program, "the two versions gave other results: " + *time.disagreement);
  }
  return notes;
}

std::string kernel_sentence(const std::vector<KernelName>& kernels) {
  if (kernels.empty()) return "No kernel has checked the result.";
  Row releases;
  for (const KernelName& kernel : kernels) releases.push_back(printable(kernel.release));
  return fmt::format("Checked on Linux {}.", fmt::join(releases, ", "));
}

std::string refused_lines(const std::vector<RefusedGroup>& groups) {
  std::string text;
  for (const RefusedGroup& group : groups)
    text += printable(fmt::format("  the steps of {} are left out, since the checker refuses one", group.name)) + '\n';
  return text;
}

std::string derived_lines(const ReplayReport::Derived& derived, std::string_view how) {
  const std::string steps = derived.steps > 0 ? fmt::format(" and then changed in {} steps", derived.steps) : "";
  std::string text = printable(fmt::format("proved: {} -> {}, {}{}", fmt::join(derived.inputs, ", "),
                                           fmt::join(derived.outputs, ", "), how, steps));
  for (const std::string& fact : derived.facts) text += "\n  " + printable(fact);
  return text + '\n' + refused_lines(derived.refused_groups);
}

}  // namespace

std::string to_table(const OptimizeReport& report) {
  Row headings{"object", "program", ">slots", ">after", ">change", ">steps"};
  for (const KernelName& kernel : report.kernels) headings.push_back(">verified on " + kernel.name);
  headings.emplace_back("status");
  Table table(headings);
  std::string notes;
  int before = 0;
  int after = 0;
  for (const OptimizeReport::File& file : report.objects) {
    before += file.slots_before;
    after += file.slots_after;
    for (const OptimizeReport::Program& program : file.programs) {
      Row row{&program == file.programs.data() ? file.input : "",
              program.name,
              to_string(program.slots_before),
              to_string(program.slots_after),
              percent_change(program.slots_before, program.slots_after),
              to_string(program.steps)};
      for (std::size_t i = 0; i < report.kernels.size(); ++i) {
        row.push_back(i < program.after.size()
                          ? fmt::format("{} -> {}", verified(program.before[i]), verified(program.after[i]))
                          : "");
      }
      row.emplace_back(name_of(program.status));
      table.add(row);
      if (program.status == Status::Unchecked)
        notes += note(file.input, program.name, "left as compiled, since no kernel loads it: " + program.reason);
      if (program.banned_slots > 0)
        notes += note(
            file.input, program.name,
            fmt::format("{} of its slots are left alone, since a kernel refused a step there", program.banned_slots));
    }
    notes += latency_notes(file) + setup_notes(file, report.kernels) + unwalked_notes(file) +
             skipped_notes(file.input, file.skipped);
  }
  const std::string result = before == after ? fmt::format("{} slots, unchanged.", before)
                                             : fmt::format("{} -> {} slots ({}), every step proved.", before, after,
                                                           percent_change(before, after));
  const char* ending = report.effort.converged ? "converged" : "ended";
  return paragraphs(table, notes,
                    fmt::format("{} {}\nThe search {} after {:.1f} s.{}\n", result, kernel_sentence(report.kernels),
                                report.interrupted ? "was interrupted" : ending, report.effort.search_seconds,
                                coverage_sentences(report)));
}

std::string to_table(const ReplayReport& report) {
  if (report.verdict != Outcome::Proved)
    return fmt::format("{}: {}\n", name_of(report.verdict), printable(report.reason));
  std::string text;
  for (const ReplayReport::File& file : report.objects) {
    text += printable(fmt::format("proved: {} -> {}, {} -> {} slots in {} steps", file.input, file.output,
                                  file.slots_before, file.slots_after, file.steps)) +
            '\n' + refused_lines(file.refused_groups);
  }
  for (const ReplayReport::Derived& each : report.fusions)
    text += derived_lines(each, each.lapse.empty() ? "fused" : "left as compiled");
  for (const ReplayReport::Derived& each : report.specializations)
    text += derived_lines(each, each.lapse.empty() ? "specialized" : "left as compiled");
  if (report.command != "verify" && report.fusions.empty() && report.specializations.empty()) return text;
  return text + fmt::format("Assumed:\n  {}\n", fmt::join(report.assumptions, "\n  "));
}

std::string to_table(const CostProfile& profile) {
  Table table({"class", ">picoseconds"});
  for (std::size_t i = 0; i < kCostClassNames.size(); ++i)
    table.add({std::string(kCostClassNames[i]), to_string(profile.picoseconds[i])});
  return paragraphs(table, "", profile.machine + '\n');
}

}  // namespace bpftrim
