#include "cli/tables.h"

#include <fmt/format.h>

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

std::string kernel_sentence(const std::vector<KernelName>& kernels) {
  if (kernels.empty()) return "No kernel has checked the result.";
  Row releases;
  for (const KernelName& kernel : kernels) releases.push_back(printable(kernel.release));
  return fmt::format("Checked on Linux {}.", fmt::join(releases, ", "));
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
    notes += skipped_notes(file.input, file.skipped);
  }
  const std::string result = before == after ? fmt::format("{} slots, unchanged.", before)
                                             : fmt::format("{} -> {} slots ({}), every step proved.", before, after,
                                                           percent_change(before, after));
  const char* ending = report.effort.converged ? "converged" : "ended";
  return paragraphs(table, notes,
                    fmt::format("{} {}\nThe search {} after {:.1f} s.\n", result, kernel_sentence(report.kernels),
                                report.interrupted ? "was interrupted" : ending, report.effort.search_seconds));
}

std::string to_table(const ReplayReport& report) {
  if (report.verdict != Outcome::Proved)
    return fmt::format("{}: {}\n", name_of(report.verdict), printable(report.reason));
  std::string text;
  for (const ReplayReport::File& file : report.objects) {
    text += printable(fmt::format("proved: {} -> {}, {} -> {} slots in {} steps", file.input, file.output,
                                  file.slots_before, file.slots_after, file.steps)) +
            '\n';
  }
  if (report.command != "verify") return text;
  return text + fmt::format("Assumed:\n  {}\n", fmt::join(report.assumptions, "\n  "));
}

std::string to_table(const CostProfile& profile) {
  Table table({"class", ">picoseconds"});
  for (std::size_t i = 0; i < kCostClassNames.size(); ++i)
    table.add({std::string(kCostClassNames[i]), to_string(profile.picoseconds[i])});
  return paragraphs(table, "", profile.machine + '\n');
}

}  // namespace bpftrim
