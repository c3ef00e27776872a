#include <algorithm>

#include "cli/explain_parts.h"
#include "cli/report_parts.h"
#include "driver/explain/explain.h"
#include "driver/explain/hot_spots.h"

namespace bpftrim {
namespace {

std::string explained_load(const MeasuredProgram& program, const Load& load, std::size_t top) {
  constexpr std::string_view kMargin = "    ";
  std::string text = fmt::format("  {}\n", printable(load_headline(program, load)));
  if (!load.explanation) return text;
  const Explanation& explanation = *load.explanation;
  if (explanation.diagnosis) text += to_text(*explanation.diagnosis, kMargin);
  if (shows_work(load)) {
    text += to_text(top_hot_spots(explanation.hot_spots, top, false), explanation.counted_instructions, kMargin);
    if (const std::vector<HotSpot> grown = top_hot_spots(explanation.hot_spots, top, true); !grown.empty())
      text += "  What grew:\n" + to_text(grown, explanation.counted_instructions, kMargin);
  }
  for (const std::string& caveat : load_caveats(program, load)) text += fmt::format("{}{}\n", kMargin, caveat);
  return text;
}

}  // namespace

bool shows_work(const Load& load) {
  return load.explanation && !load.explanation->hot_spots.empty() &&
         (load.result.loaded || exceeds_work_limit(load.result));
}

std::vector<ExplainedProgram> explained_programs(const Measurement& measurement) {
  std::vector<ExplainedProgram> programs;
  for (const MeasuredObject& object : measurement.objects) {
    for (const MeasuredProgram& program : object.programs) {
      programs.push_back({&object, &program});
      for (const Load& load : program.figures.loads) {
        if (!load.repeats_default) programs.back().loads.push_back(&load);
      }
    }
  }
  std::ranges::stable_sort(programs, std::greater(), [](const ExplainedProgram& program) {
    std::pair<bool, std::uint32_t> worst;
    for (const Load* load : program.loads)
      worst = std::max(worst, {!load->result.loaded, load->result.verified_instructions});
    return worst;
  });
  return programs;
}

std::string load_headline(const MeasuredProgram& program, const Load& load) {
  const LoadResult& result = load.result;
  const std::string setting = setting_text(load.kernel, load.configuration);
  if (!result.loaded) return fmt::format("{}: {}: {}", setting, verified(result), with_setup_hint(result.reason));
  std::string text = fmt::format("{}: {}, {:.1f}% of the limit", setting,
                                 counted(result.verified_instructions, "verified instruction"),
                                 100.0 * result.verified_instructions / KernelLimits().verified_instructions);
  if (const std::int64_t growth = program.work_growth(load); growth != 0)
    text += fmt::format("; {:+} ({}) against the base", growth,
                        percent_change(static_cast<double>(*program.base_work(load)), result.verified_instructions));
  return text;
}

std::vector<std::string> load_caveats(const MeasuredProgram& program, const Load& load) {
  std::vector<std::string> caveats;
  if (!load.explanation) return caveats;
  const Explanation& explanation = *load.explanation;
  if (explanation.lacks_source) caveats.emplace_back(kLacksSource);
  if (!shows_work(load)) return caveats;
  // A log lacks the instruction at which the verifier gives up.
  if (explanation.counted_instructions + 1 < load.result.verified_instructions)
    caveats.push_back(fmt::format("These figures cover the {} instructions that the kernel's log shows.",
                                  explanation.counted_instructions));
  const auto is_compared = [](const HotSpot& spot) { return spot.base_instructions.has_value(); };
  if (program.work_growth(load) != 0 && std::ranges::none_of(explanation.hot_spots, is_compared))
    caveats.emplace_back("For the lines that grew, give the base as objects or as a report of explain.");
  return caveats;
}

std::vector<std::string> run_notes(const CheckReport& report) {
  std::vector<std::string> notes;
  for (const Finding& finding : report.findings) {
    if (finding.program.empty()) notes.push_back(to_text(finding));
  }
  return notes;
}

std::string explanation_table(const CheckReport& report, std::size_t top) {
  std::vector<std::string> parts;
  for (const auto& [object, program, loads] : explained_programs(report.measurement)) {
    if (loads.empty()) continue;
    std::string& text = parts.emplace_back(printable(fmt::format("{}: {}", object->input, program->name)) + '\n');
    for (const Load* load : loads) text += explained_load(*program, *load, top);
  }
  for (const std::string& note : run_notes(report)) parts.push_back(note + '\n');
  return fmt::format("{}", fmt::join(parts, "\n"));
}

}  // namespace bpftrim
