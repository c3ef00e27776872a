#include <fmt/core.h>

#include "driver/check/formats.h"
#include "driver/check/measure/outcome.h"
#include "support/scanner.h"
#include "support/text.h"

namespace bpftrim {
namespace {

/// A spreadsheet would run a cell that starts like a formula, and an apostrophe makes it text.
std::string cell(std::string_view content) {
  std::string text = printable(content);
  if (trim(text).find_first_of("=+-@") == 0) text.insert(text.begin(), '\'');
  if (text.find_first_of(",;\"") == std::string::npos) return text;
  std::string quoted(1, '"');
  for (const char c : text) quoted.append(c == '"' ? 2 : 1, c);
  return quoted + '"';
}

}  // namespace

std::string to_csv(const Measurement& measurement) {
  const bool names_loads = measurement.kernels.size() * measurement.configurations.size() > 1;
  std::string csv =
      fmt::format("file_name,prog_name,verdict,total_insns,prog_size,prog_size_jited,prog_type,stack_depth{}\n",
                  names_loads ? ",kernel,configuration" : "");
  for (const MeasuredObject& object : measurement.objects) {
    for (const MeasuredProgram& program : object.programs) {
      const Figures& figures = program.figures;
      const std::string names = fmt::format("{},{}", cell(object.name), cell(program.name));
      const std::string without_verdict = fmt::format("{},,,{},,,{}", names, figures.slots, figures.stack_bytes);
      if (figures.loads.empty()) csv += without_verdict + '\n';
      for (const Load& load : figures.loads) {
        const LoadResult& result = load.result;
        if (outcome_of(result) == LoadOutcome::Unverified) {
          csv += without_verdict;
        } else {
          csv += fmt::format("{},{},{},{},{},{},{}", names, result.loaded ? "success" : "failure",
                             result.verified_instructions, figures.slots, result.jit_bytes, cell(result.type),
                             figures.stack_bytes);
        }
        if (names_loads) csv += fmt::format(",{},{}", cell(load.kernel), cell(load.configuration));
        csv += '\n';
      }
    }
  }
  return csv;
}

}  // namespace bpftrim
