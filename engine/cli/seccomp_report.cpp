#include <cmath>

#include "cli/report_parts.h"
#include "proof/seccomp/calls.h"

namespace bpftrim {
namespace {

Json filter_figures_json(const SeccompFigures& figures) {
  const auto rounded = [](double mean) { return std::round(mean * 100) / 100; };
  return {{"filters", figures.filters},
          {"instructions", figures.instructions},
          {"mean_path", rounded(figures.mean_path)},
          {"mean_path_without_cache", rounded(figures.mean_path_without_cache)},
          {"longest_path", figures.longest_path},
          {"cached_calls", figures.cached_calls}};
}

/// Wide values are strings, since many readers of JSON keep only 53 bits of a number.
Json counterexample_json(const SeccompVerification& verification) {
  const SeccompCall& call = verification.verdict.call;
  const auto wide = [&](std::size_t field) { return fmt::format("{:#x}", wide_field(call, field)); };
  std::vector<std::string> arguments;
  for (std::size_t field = kFirstArgumentField; field < call.size(); field += 2) arguments.push_back(wide(field));
  return {{"arch", call[kArchField]},
          {"nr", call[kNumberField]},
          {"instruction_pointer", wide(kPointerField)},
          {"args", arguments},
          {"old_result", verification.old_result},
          {"new_result", verification.new_result}};
}

std::string span_of(const std::vector<std::string>& names) {
  if (names.size() <= 2) return fmt::format("{}", fmt::join(names, " and "));
  return fmt::format("{} filters, {} to {}", names.size(), names.front(), names.back());
}

}  // namespace

Json seccomp_fields(const FusionJob& job) {
  const SeccompFusion& fusion = job.seccomp;
  Json outputs = Json::array();
  for (std::size_t i = 0; i < fusion.outputs.size(); ++i) {
    const SeccompFusion::Output& output = fusion.outputs[i];
    outputs.push_back({{"output", job.filter_paths[i].string()},
                       {"inputs", output.inputs},
                       {"instructions", output.code.size()},
                       {"form", output.form}});
    if (!output.cut.empty()) outputs.back()["cut"] = output.cut;
  }
  return {{"verdict", name_of(Outcome::Proved)},
          {"assumptions", job.filter_assumptions},
          {"arch", fusion.arch},
          {"before", filter_figures_json(fusion.before)},
          {"after", filter_figures_json(fusion.after)},
          {"outputs", outputs},
          {"warnings", fusion.warnings}};
}

std::string seccomp_table(const FusionJob& job) {
  const SeccompFusion& fusion = job.seccomp;
  Table table({"on " + fusion.arch, ">before", ">after"});
  const auto add = [&](const std::string& title, auto figure, int decimals = 0) {
    const auto text = [&](const SeccompFigures& figures) {
      return fmt::format("{:.{}f}", static_cast<double>(figures.*figure), decimals);
    };
    table.add({title, text(fusion.before), text(fusion.after)});
  };
  add("filters", &SeccompFigures::filters);
  add("instructions", &SeccompFigures::instructions);
  add("cached calls", &SeccompFigures::cached_calls);
  add("mean path", &SeccompFigures::mean_path, 1);
  add("mean path without the cache", &SeccompFigures::mean_path_without_cache, 1);
  add("longest path", &SeccompFigures::longest_path);
  std::string notes;
  for (std::size_t i = 0; i < fusion.outputs.size(); ++i) {
    const SeccompFusion::Output& output = fusion.outputs[i];
    notes += note(job.filter_paths[i].string(), span_of(output.inputs),
                  fmt::format("{}, {} instructions{}{}", output.form, output.code.size(),
                              output.cut.empty() ? "" : "; cut here: ", output.cut));
  }
  return paragraphs(table, notes,
                    "Proved: the same result for every architecture, call and argument, and no cached call is lost.\n" +
                        assumed(job.filter_assumptions));
}

std::string to_json(const SeccompVerifyReport& report) {
  Json json{{"verdict", name_of(report.verdict)},
            {"assumptions", report.assumptions},
            {"filters", {{"inputs", report.inputs}, {"outputs", report.outputs}}}};
  if (report.verdict != Outcome::Proved) json["reason"] = report.verification.reason;
  if (report.verdict == Outcome::Differs) json["call"] = counterexample_json(report.verification);
  return document("verify", json);
}

std::string to_table(const SeccompVerifyReport& report) {
  if (report.verdict != Outcome::Proved)
    return fmt::format("{}: {}\n", name_of(report.verdict), report.verification.reason);
  return printable(fmt::format("proved: {} -> {}", span_of(report.inputs), span_of(report.outputs))) + '\n' +
         assumed(report.assumptions);
}

}  // namespace bpftrim
