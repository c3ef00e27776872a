#include <algorithm>

#include "cli/report_parts.h"

namespace bpftrim {
namespace {

/// How one program fares under the new configuration.
struct ProgramStanding {
  std::string object;
  const MeasuredProgram* program = nullptr;
  /// Those that load it.
  std::vector<std::string> kernels;
  /// What the newest kernel says, if none loads it.
  std::string cause;
};

std::vector<ProgramStanding> standings_in(const Measurement& measurement) {
  std::vector<ProgramStanding> standings;
  for (const MeasuredObject& object : measurement.objects) {
    for (const MeasuredProgram& program : object.programs) {
      ProgramStanding& standing = standings.emplace_back(ProgramStanding{object.input, &program});
      for (const Load& load : program.figures.loads) {
        if (load.configuration != kDefaultConfiguration) continue;
        if (is_sound(load.result)) {
          standing.kernels.push_back(load.kernel);
        } else {
          standing.cause = cause_in_words(load) + program.dependents.remark();
        }
      }
      if (!standing.kernels.empty()) standing.cause.clear();
    }
  }
  return standings;
}

std::size_t count_loading(const std::vector<ProgramStanding>& standings) {
  return std::ranges::count_if(standings, [](const ProgramStanding& each) { return !each.kernels.empty(); });
}

/// Of the programs that load on some kernel.
CodeCoverage coverage_of_loading(const std::vector<ProgramStanding>& standings) {
  CodeCoverage all;
  for (const ProgramStanding& each : standings) {
    if (each.kernels.empty() || !each.program->figures.coverage) continue;
    all.walked += each.program->figures.coverage->walked;
    all.slots += each.program->figures.coverage->slots;
  }
  return all;
}

}  // namespace

std::string to_table(const InitReport& report) {
  const std::vector<ProgramStanding> standings = standings_in(report.check.measurement);
  Table table({"object", "program", "loads on", ">walked"});
  std::string notes;
  std::string last;
  for (const auto& [object, program, kernels, cause] : standings) {
    const std::optional<CodeCoverage>& coverage = program->figures.coverage;
    table.add({printable(object == std::exchange(last, object) ? "" : object), printable(program->name),
               kernels.empty() ? "none" : printable(fmt::format("{}", fmt::join(kernels, ", "))),
               coverage && !kernels.empty() ? fmt::format("{}%", coverage->percent()) : "-"});
    if (!cause.empty()) notes += note(object, program->name, "loads nowhere; " + cause);
  }
  for (const auto& [choice, is_for_placeholder] : report.draft.types) {
    notes += printable(fmt::format("guessed: {} is loaded as {}, since {}", choice.pattern, choice.type,
                                   is_for_placeholder ? "no kernel has its target; if that is misspelled, mend it"
                                                      : "no loader knows its section")) +
             '\n';
  }
  for (const std::string& stub : report.draft.stubs)
    notes += printable(fmt::format("guessed: the loader appends {}", stub)) + '\n';
  for (const Finding& finding : report.check.findings) {
    if (finding.level >= Level::Undecided) notes += fmt::format("check will not pass: {}\n", to_text(finding));
  }
  std::string summary =
      fmt::format("{} of {} load on some kernel.", count_loading(standings), counted(standings.size(), "program"));
  if (const CodeCoverage all = coverage_of_loading(standings); all.slots > 0)
    summary += fmt::format(" Verifiers walked {}% of the code of those.", all.percent());
  summary += '\n' + printable(fmt::format("Wrote {}{}{}. Read {} before you commit.", report.check.config.string(),
                                          report.workflow.empty() ? "" : " and ", report.workflow.string(),
                                          report.workflow.empty() ? "it" : "them"));
  return paragraphs(table, notes, summary + '\n');
}

std::string to_json(const InitReport& report) {
  const std::vector<ProgramStanding> standings = standings_in(report.check.measurement);
  const auto program_json = [](const ProgramStanding& each) {
    const std::optional<CodeCoverage>& coverage = each.program->figures.coverage;
    return Json{{"object", each.object},
                {"name", each.program->name},
                {"loads_on", each.kernels},
                {"cause", text_or_null(each.cause)},
                {"coverage_percent", coverage ? Json(coverage->percent()) : Json()}};
  };
  const CodeCoverage all = coverage_of_loading(standings);
  return document("init", {{"config", report.check.config.string()},
                           {"workflow", text_or_null(report.workflow.string())},
                           {"kernels", array_of(report.check.measurement.kernels, kernel_json)},
                           {"programs", array_of(standings, program_json)},
                           {"totals",
                            {{"programs", standings.size()},
                             {"loading", count_loading(standings)},
                             {"coverage_percent", all.slots > 0 ? Json(all.percent()) : Json()}}}});
}

std::string to_table(const KernelListing& listing) {
  Table table({"kernel", "release", "machine", "suite", "cached"});
  for (const auto& [name, release, machine, suite, folder] : listing.kernels)
    table.add({printable(name), printable(release), std::string(machine->name), suite.empty() ? "-" : suite,
               folder.empty() ? "no" : "yes"});
  return table.has_only_headings() ? "No kernels.\n" : table.text();
}

std::string to_json(const KernelListing& listing) {
  const auto entry = [](const ListedKernel& kernel) {
    return Json{{"name", kernel.name},
                {"release", kernel.release},
                {"machine", kernel.machine->name},
                {"suite", text_or_null(kernel.suite)},
                {"folder", text_or_null(kernel.folder.string())}};
  };
  return document("kernels", {{"kernels", array_of(listing.kernels, entry)}});
}

}  // namespace bpftrim
