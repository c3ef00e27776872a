#include <algorithm>
#include <set>

#include "cli/report_parts.h"
#include "driver/explain/explain.h"
#include "support/scanner.h"

namespace bpftrim {
namespace {

constexpr std::size_t kGrowthLines = 5;
constexpr std::size_t kLogLines = 8;
constexpr std::string_view kIndent = "    ";

/// "120 (+4)"
std::string against(std::int64_t now, std::int64_t base) {
  return now == base ? std::to_string(now) : fmt::format("{} ({:+})", now, now - base);
}

Row load_cells(const MeasuredProgram& program, const Load& load) {
  if (!load.result.loaded) return {verified(load.result), ""};
  const Load* before = program.base ? program.base->counterpart(load) : nullptr;
  const auto base = [&](Metric metric) -> const LoadResult& {
    return before != nullptr && before->gives(metric) ? before->result : load.result;
  };
  return {against(load.result.verified_instructions, base(Metric::VerifiedInstructions).verified_instructions),
          against(load.result.jit_bytes, base(Metric::JitBytes).jit_bytes)};
}

/// "93.5%", or "93.5% (-4.1)"
std::string coverage_cell(const Figures& now, const Figures& base) {
  if (!now.coverage) return "";
  const double change = now.coverage->percent() - base.coverage.value_or(*now.coverage).percent();
  return fmt::format("{}%{}", now.coverage->percent(), change == 0 ? "" : fmt::format(" ({:+.1f})", change));
}

/// A row for the default configuration, and one for each other that makes a difference to the object.
void add_rows(Table& table, const Measurement& measurement, const std::string& object, const MeasuredProgram& program) {
  const Figures& now = program.figures;
  const Figures& base = program.base ? *program.base : now;
  Row row{object,
          program.name,
          program.section,
          against(now.slots, base.slots),
          against(now.stack_bytes, base.stack_bytes),
          against(now.maps, base.maps),
          fmt::format("v{}", program.isa)};
  const std::size_t shared_cells = row.size();
  for (const std::string& configuration : measurement.configurations) {
    const bool is_first = &configuration == measurement.configurations.data();
    if (!is_first) row = {"", fmt::format("  with {}", configuration)};
    row.resize(shared_cells);
    bool has_load = false;
    for (const KernelName& kernel : measurement.kernels) {
      const Load* load = now.counterpart({.kernel = kernel.name, .configuration = configuration});
      const bool is_shown = load != nullptr && !load->repeats_default;
      std::ranges::copy(is_shown ? load_cells(program, *load) : Row(2), std::back_inserter(row));
      has_load |= is_shown;
    }
    if (is_first && !measurement.kernels.empty()) row.push_back(coverage_cell(now, base));
    if (is_first && program.change) row.emplace_back(name_of(*program.change));
    if (is_first || has_load) table.add(row);
  }
}

std::string frames_note(const MeasuredObject& object, const MeasuredProgram& program) {
  if (program.frames.size() < 2) return "";
  Row frames;
  for (const StackFrame& frame : program.frames) frames.push_back(fmt::format("{} {}", frame.function, frame.bytes));
  return note(object.input, program.name, fmt::format("stack: {}", fmt::join(frames, " + ")));
}

std::string coverage_note(const MeasuredObject& object, const MeasuredProgram& program) {
  const std::optional<CodeCoverage>& coverage = program.figures.coverage;
  if (!coverage || coverage->hidden.empty()) return "";
  return note(object.input, program.name, fmt::format("{}% walked: {}", coverage->percent(), to_text(*coverage)));
}

std::string rename_note(const MeasuredObject& object, const MeasuredProgram& program) {
  if (!program.former) return "";
  const ProgramName& former = *program.former;
  return note(object.input, program.name,
              fmt::format("was {} in section {} of {}", former.name, former.section, former.object));
}

std::string growth_note(const MeasuredObject& object, const MeasuredProgram& program) {
  if (!program.base || program.figures.slots <= program.base->slots) return "";
  const std::string grew = fmt::format("grew by {}", counted(program.figures.slots - program.base->slots, "slot"));
  if (program.growth.empty()) return note(object.input, program.name, grew + "; for the lines, compile both with -g");
  std::string text = note(object.input, program.name, grew + ", most at");
  for (const LineGrowth& line : std::span(program.growth).first(std::min(kGrowthLines, program.growth.size()))) {
    const std::string file = std::filesystem::path(line.source.file).filename().string();
    text += printable(fmt::format("  {:+5}  {}:{}: {}", line.slots - line.base_slots, file, line.source.line,
                                  line.source.text)) +
            '\n';
  }
  return text;
}

/// "903.4 (+12.5)". Only a change beyond the noise is shown.
std::string run_cell(const RunFigure& figure, std::string (*text_of)(double)) {
  if (!figure.value) return "-";
  if (!figure.has_changed) return text_of(*figure.value);
  return fmt::format("{} ({}{})", text_of(*figure.value), figure.growth > 0 ? "+" : "", text_of(figure.growth));
}

/// A program that is unchanged has a row too, since those that it tail-calls may have changed.
std::string runs_table(const Measurement& measurement) {
  Table table({"object", "program", "workload", "kernel", ">calls per run", ">ns per run"});
  std::string notes;
  for (const MeasuredObject& object : measurement.objects) {
    std::string label = object.input;
    for (const MeasuredProgram& program : object.programs) {
      for (const WorkloadRun& run : program.figures.runs) {
        table.add({std::exchange(label, ""), program.name, run.workload, run.kernel, run_cell(run.calls, calls_text),
                   run_cell(run.time, nanoseconds_text)});
        if (run.time.value || (run.calls.value && run.is_emulated)) continue;
        notes += note(object.input, program.name,
                      fmt::format("not {} on {} under the workload {}: {}", run.calls.value ? "timed" : "run",
                                  run.kernel, run.workload, run.calls.value ? run.time.obstacle : run.calls.obstacle));
      }
    }
  }
  return table.has_only_headings() ? "" : table.text() + notes;
}

/// Null for a finding that is about no single load.
const Load* load_of(const Finding& finding, const Measurement& measurement) {
  if (finding.program.empty() || !finding.workload.empty()) return nullptr;
  const MeasuredObject& object = *std::ranges::find(measurement.objects, finding.object, &MeasuredObject::input);
  const MeasuredProgram& program = *std::ranges::find(object.programs, finding.program, &MeasuredProgram::name);
  const auto loads = finding.rodata.empty() ? std::span(program.figures.loads) : program.figures.switch_loads();
  const auto load = std::ranges::find_if(loads, [&](const Load& each) {
    return each.kernel == finding.kernel && each.configuration == finding.configuration &&
           each.rodata == finding.rodata;
  });
  return load == loads.end() ? nullptr : &*load;
}

std::string log_of(const Load& load) {
  const std::vector<std::string_view> lines = split(load.result.log, '\n');
  std::string text;
  for (const std::string_view line : std::span(lines).last(std::min(kLogLines, lines.size())))
    text += fmt::format("    | {}\n", printable(line));
  return text;
}

/// Of the loads whose work has grown, the one that has grown most, unless a finding has explained one.
std::string work_note(const MeasuredObject& object, const MeasuredProgram& program,
                      const std::set<const Load*>& explained) {
  const std::vector<Load>& loads = program.figures.loads;
  if (std::ranges::any_of(loads, [&](const Load& load) { return load.result.loaded && explained.contains(&load); }))
    return "";
  const auto load = std::ranges::max_element(loads, {}, [&](const Load& each) { return program.work_growth(each); });
  if (load == loads.end() || program.work_growth(*load) <= 0 || !load->explanation) return "";
  const std::string change =
      percent_change(static_cast<double>(*program.base_work(*load)), load->result.verified_instructions);
  return note(object.input, program.name,
              fmt::format("the verifier's work on {} grew by {} ({})", setting_text(load->kernel, load->configuration),
                          counted(program.work_growth(*load), "instruction"), change)) +
         to_text(*load->explanation, kIndent);
}

/// The gravest come last, next to the verdict.
std::string finding_notes(const CheckReport& report, std::set<const Load*>& explained) {
  Findings findings = report.findings;
  std::ranges::stable_sort(findings, {}, &Finding::level);
  std::string text;
  for (const Finding& finding : findings) {
    if (report.checks_budgets) text += fmt::format("{}: ", name_of(finding.level));
    text += to_text(finding) + '\n';
    const Load* load = load_of(finding, report.measurement);
    if (load == nullptr || finding.level == Level::Note || (finding.inherited && !load->result.loaded)) continue;
    if (finding.kind == Finding::Kind::Refused) text += log_of(*load);
    if (load->explanation && explained.insert(load).second) text += to_text(*load->explanation, kIndent);
  }
  return text;
}

std::string size_sentence(const Measurement& measurement) {
  const int slots = total(measurement.objects, &MeasuredObject::slots);
  std::map<std::optional<SinceBase>, int> changes;
  for (const MeasuredObject& object : measurement.objects) {
    for (const MeasuredProgram& program : object.programs) ++changes[program.change];
  }
  const CodeCoverage all = total_coverage(measurement);
  const std::string walked =
      all.slots == 0 ? "" : fmt::format(" Verifiers walked {}% of the programs' code.", all.percent());
  if (!measurement.base) return fmt::format("{} slots.{}\n", slots, walked);
  return fmt::format("{} slots.{} Programs: {} changed, {} new, {} removed, {} unchanged.\n",
                     against(slots, measurement.base->slots), walked, changes[SinceBase::Changed],
                     changes[SinceBase::New], measurement.base->removed.size(), changes[SinceBase::Unchanged]);
}

std::string gap_sentences(const Measurement& measurement) {
  const Gaps gaps = gaps_of(measurement);
  std::string text = measurement.kernels.empty() ? " No kernel has loaded the programs." : "";
  if (gaps.unverified > 0) text += fmt::format(" No verifier saw {}.", counted(gaps.unverified, "program"));
  if (gaps.rodata > 0)
    text += fmt::format(" Code behind .rodata switches did not pass in {}.", counted(gaps.rodata, "program"));
  if (gaps.unjudged > 0) text += fmt::format(" A budget was not judged for {}.", counted(gaps.unjudged, "program"));
  return text;
}

std::string verdict_sentence(const CheckReport& report) {
  const auto count = [&](Level level) { return std::ranges::count(report.findings, level, &Finding::level); };
  Row parts;
  if (count(Level::Failure) > 0) parts.push_back(counted(count(Level::Failure), "failure"));
  if (count(Level::Undecided) > 0) parts.push_back(fmt::format("{} undecided", count(Level::Undecided)));
  if (count(Level::Warning) > 0) parts.push_back(counted(count(Level::Warning), "warning"));
  if (const auto accepted = std::ranges::count(report.findings, Finding::Kind::AcceptedGrowth, &Finding::kind))
    parts.push_back(fmt::format("growth accepted over {}", counted(accepted, "budget")));
  const Level level = gravest(report.findings);
  const char* verdict = level == Level::Undecided ? "Undecided" : "Passed";
  return fmt::format("{}{}{}.{}\n", level == Level::Failure ? "Failed" : verdict, parts.empty() ? "" : ": ",
                     fmt::join(parts, ", "), gap_sentences(report.measurement));
}

}  // namespace

std::string to_table(const CheckReport& report) {
  const Measurement& measurement = report.measurement;
  Row headings{"object", "program", "section", ">slots", ">stack", ">maps", "isa"};
  for (const KernelName& kernel : measurement.kernels)
    headings.insert(headings.end(), {printable(fmt::format(">verified on {}", kernel.name)), ">JIT bytes"});
  if (!measurement.kernels.empty()) headings.emplace_back(">walked");
  if (measurement.base) headings.emplace_back("change");
  Table table(headings);
  std::set<const Load*> explained;
  const std::string findings = finding_notes(report, explained);
  std::string notes;
  for (const MeasuredObject& object : measurement.objects) {
    std::string label = object.input;
    for (const MeasuredProgram& program : object.programs) {
      if (report.checks_budgets && program.change == SinceBase::Unchanged) continue;
      add_rows(table, measurement, std::exchange(label, ""), program);
      notes += rename_note(object, program) + frames_note(object, program) + coverage_note(object, program) +
               growth_note(object, program) + work_note(object, program, explained);
    }
    for (const SkippedFunction& function : object.skipped)
      notes += note(object.input, function.name, "only its slots are counted: " + function.reason);
  }
  for (std::size_t i = 0; measurement.base && i < measurement.base->removed.size(); ++i) {
    const RemovedProgram& program = measurement.base->removed[i];
    notes += note(program.object, program.name, "removed, had " + counted(program.slots, "slot"));
  }
  for (const KernelName& kernel : measurement.kernels) {
    if (kernel.processor == kEmulatedProcessor) notes += printable(kernel.name) + " ran in an emulated guest\n";
  }
  notes += findings;
  if (const std::string runs = runs_table(measurement); !runs.empty())
    notes = runs + (notes.empty() ? "" : "\n") + notes;
  const std::string summary = size_sentence(measurement) + (report.checks_budgets ? verdict_sentence(report) : "");
  return paragraphs(table, notes, summary);
}

}  // namespace bpftrim
