#include <fmt/core.h>
#include <fnmatch.h>

#include <algorithm>

#include "driver/check/judges.h"

namespace bpftrim {
namespace {

bool matches(const std::string& pattern, const std::string& text) {
  return fnmatch(pattern.c_str(), text.c_str(), 0) == 0;
}

bool matches(const std::string& pattern, const ProgramName& program) {
  if (matches(pattern, program.name) || matches(pattern, program.section)) return true;
  return pattern.find(':') != std::string::npos &&
         (matches(pattern, fmt::format("{}:{}", program.object, program.name)) ||
          matches(pattern, fmt::format("{}:{}", program.input, program.name)));
}

bool matches(const std::string& pattern, const MeasuredObject& object, const MeasuredProgram& program) {
  return matches(pattern, ProgramName{object.input, object.name, program.name, program.section});
}

/// The base's objects lie in a folder of their own, so a path in the pattern is only the end of theirs.
bool matched_in_base(const std::string& pattern, const MeasuredProgram& program) {
  if (!program.former) return false;
  const ProgramName& former = *program.former;
  return matches(pattern, former) || (pattern.find(':') != std::string::npos &&
                                      matches("*/" + pattern, fmt::format("{}:{}", former.input, former.name)));
}

std::string unmatched_message(const std::string& pattern, const Measurement& measurement) {
  std::string message = fmt::format(R"(no program matches "{}")", pattern);
  for (const MeasuredObject& object : measurement.objects) {
    for (const MeasuredProgram& program : object.programs) {
      if (matched_in_base(pattern, program))
        return fmt::format("{}; what it matched in the base is now {}:{}", message, object.name, program.name);
    }
  }
  return message;
}

template <class... Subject>
bool any_matches(const std::vector<std::string>& patterns, const Subject&... subject) {
  return std::ranges::any_of(patterns, [&](const std::string& pattern) { return matches(pattern, subject...); });
}

bool covers_any_program(const Scope& scope, const Measurement& measurement) {
  return std::ranges::any_of(measurement.objects, [&](const MeasuredObject& object) {
    const auto is_covered = [&](const MeasuredProgram& program) { return covers(scope, object, program); };
    return std::ranges::any_of(object.programs, is_covered) || std::ranges::any_of(object.unselected, is_covered);
  });
}

bool is_known_kernel(const std::string& pattern, const Config& config) {
  std::vector<KernelSource> known = config.kernels;
  for (const std::string_view stock : kStockKernels) known.push_back(parse_kernel(stock));
  const auto is_meant = [&](const KernelSource& source) {
    const KernelName named{source.name, source.kind == KernelSource::Kind::Debian ? source.parts.front() : ""};
    const auto is_sibling = [&](const Machine* machine) {
      return pattern == source.sibling_for(*machine).name ||
             pattern == fmt::format("{}/{}", source.name, machine->name);
    };
    return matches_kernel(pattern, named) || (source.has_siblings() && (is_sibling(&kAmd64) || is_sibling(&kArm64)));
  };
  return is_kernel_range(pattern) || matches(pattern, std::string("host")) || std::ranges::any_of(known, is_meant);
}

}  // namespace

bool matches_any(const std::vector<std::string>& patterns, const ProgramName& program) {
  return any_matches(patterns, program);
}

bool covers(const Scope& scope, const MeasuredObject& object, const MeasuredProgram& program) {
  return (scope.programs.empty() || any_matches(scope.programs, object, program)) &&
         !any_matches(scope.except, object, program);
}

bool covers_through_rename(const Scope& scope, const MeasuredObject& object, const MeasuredProgram& program) {
  const auto has_matched = [&](const std::string& pattern) { return matched_in_base(pattern, program); };
  return covers(scope, object, program) ||
         (std::ranges::any_of(scope.programs, has_matched) && !any_matches(scope.except, object, program));
}

bool covers(const Scope& scope, const KernelName& kernel) { return selects_kernel(scope.kernels, kernel); }

bool covers_configuration(const Scope& scope, const std::string& configuration) {
  return scope.configurations.empty() || any_matches(scope.configurations, configuration);
}

bool covers_workload(const Scope& scope, const std::string& workload, const std::string& configuration) {
  return (scope.workloads.empty() || any_matches(scope.workloads, workload)) &&
         covers_configuration(scope, configuration);
}

Findings unmatched_patterns(const Scope& scope, const Measurement& measurement, const Config& config) {
  Findings findings;
  const auto add = [&](Level level, Finding::Kind kind, std::string message) {
    findings.push_back({.level = level, .kind = kind, .message = std::move(message), .origin = scope.origin});
  };
  for (const auto* patterns : {&scope.programs, &scope.except}) {
    for (const std::string& pattern : *patterns) {
      if (!covers_any_program({.programs = {pattern}}, measurement))
        add(Level::Failure, Finding::Kind::Unmatched, unmatched_message(pattern, measurement));
    }
  }
  if (findings.empty() && !scope.except.empty() && !covers_any_program(scope, measurement))
    add(Level::Failure, Finding::Kind::Unmatched, R"("except" leaves no program)");
  for (const std::string& pattern : scope.kernels) {
    if (std::ranges::any_of(measurement.kernels,
                            [&](const KernelName& kernel) { return matches_kernel(pattern, kernel); }))
      continue;
    if (is_known_kernel(pattern, config)) {
      add(Level::Warning, Finding::Kind::NoKernel, fmt::format("not judged on {}, which this run leaves out", pattern));
    } else {
      add(Level::Failure, Finding::Kind::Unmatched, fmt::format(R"(no kernel matches "{}")", pattern));
    }
  }
  return findings;
}

}  // namespace bpftrim
