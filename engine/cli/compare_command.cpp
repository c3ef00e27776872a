#include "cli/compare_command.h"

#include <fmt/format.h>

#include "cli/common.h"
#include "cli/json_parts.h"
#include "cli/report_json.h"
#include "cli/table_parts.h"
#include "driver/specialized_object.h"
#include "formats/rewrites/settings.h"
#include "proof/whole/equivalence.h"

namespace bpftrim {
namespace {

Json verdict_json(const ProgramVerdict& program) {
  Json json{{"name", program.name}, {"section", program.section}, {"verdict", name_of(program.verdict)}};
  if (!program.reason.empty()) json["reason"] = program.reason;
  if (!program.input.empty()) {
    json["counterexample"] =
        array_of(program.input, [](const InputPart& part) { return Json{{"name", part.name}, {"value", part.value}}; });
  }
  return json;
}

std::string json_of(const ReplayReport& report, const std::vector<ObjectVerdict>& verdicts) {
  Json json = Json::parse(to_json(report));
  for (std::size_t i = 0; i < verdicts.size(); ++i) {
    json["objects"][i].update({{"verdict", name_of(verdicts[i].verdict)},
                               {"differences", verdicts[i].differences},
                               {"programs", array_of(verdicts[i].programs, verdict_json)}});
  }
  return document(report.command, json);
}

std::string table_of(const ReplayReport& report, const std::vector<ObjectVerdict>& verdicts) {
  Table table({"object", "program", "verdict"});
  std::string notes;
  for (std::size_t i = 0; i < verdicts.size(); ++i) {
    const std::string& file = report.objects[i].output;
    for (const std::string& difference : verdicts[i].differences) notes += printable(file + ": " + difference) + '\n';
    for (const ProgramVerdict& program : verdicts[i].programs) {
      const bool has_remark = program.verdict == Outcome::Proved && !program.reason.empty();
      table.add({printable(file), printable(program.name),
                 fmt::format("{}{}", name_of(program.verdict), has_remark ? " (" + program.reason + ')' : "")});
      if (program.verdict != Outcome::Proved)
        notes += note(file, program.name, program.reason + (program.input.empty() ? "" : ", on this input:"));
      for (const InputPart& part : program.input)
        notes += printable(fmt::format("  {} = {}", part.name, part.value)) + '\n';
    }
  }
  if (report.verdict != Outcome::Proved)
    return paragraphs(table, notes, fmt::format("{}: {}\n", name_of(report.verdict), printable(report.reason)));
  return paragraphs(
      table, notes,
      fmt::format("proved: the programs do the same\nAssumed:\n  {}\n", fmt::join(report.assumptions, "\n  ")));
}

/// Tables and guards would pass for differences, although they are what the proof of a specialization is about.
std::vector<ObjectVerdict> compare(const std::vector<Input>& olds, const std::vector<Input>& news,
                                   const ComparisonOptions& options) {
  std::vector<ObjectVerdict> verdicts(olds.size());
  std::vector<std::pair<Object, Object>> pairs;
  std::vector<std::size_t> places;
  for (std::size_t i = 0; i < olds.size(); ++i) {
    if (tables_of(olds[i].object) == tables_of(news[i].object)) {
      pairs.emplace_back(olds[i].object, news[i].object);
      places.push_back(i);
      continue;
    }
    verdicts[i] = {Outcome::Undecided,
                   "a specialized object is proved only against its original, and with the rewrite file that "
                   "specialize wrote; give that as --rewrites"};
  }
  std::vector<ObjectVerdict> compared = compare_objects(pairs, options);
  for (std::size_t i = 0; i < places.size(); ++i) verdicts[places[i]] = std::move(compared[i]);
  return verdicts;
}

}  // namespace

ExitCode run_comparison(const Arguments& arguments, const std::vector<Input>& olds, const std::vector<Input>& news) {
  Rules rules;
  for (const std::string& rule : arguments.allow) allow(rules, rule);
  const ComparisonOptions options{arguments.time, thread_count(arguments), rules.atomic_add};
  ReplayReport report{.command = "verify", .assumptions = comparison_assumptions(options)};
  for (std::size_t i = 0; i < olds.size(); ++i)
    report.objects.push_back({olds[i].path.string(), news[i].path.string(), olds[i].slots(), news[i].slots()});
  const std::vector<ObjectVerdict> verdicts = compare(olds, news, options);
  for (std::size_t i = 0; i < verdicts.size(); ++i) {
    const Outcome outcome = verdicts[i].verdict;
    if (outcome == Outcome::Proved || outcome == report.verdict || report.verdict == Outcome::Differs) continue;
    report.verdict = outcome;
    report.reason = fmt::format("{}: {}", report.objects[i].output, verdicts[i].reason);
  }
  publish(arguments, json_of(report, verdicts), table_of(report, verdicts));
  if (report.verdict == Outcome::Proved) return kDone;
  return report.verdict == Outcome::Differs ? kDiffers : kUndecided;
}

}  // namespace bpftrim
