#include <fmt/core.h>

#include <algorithm>
#include <pugixml.hpp>
#include <sstream>

#include "driver/check/budget_check.h"
#include "driver/check/measure/outcome.h"
#include "driver/explain/explain.h"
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

/// XML has no escape for the characters that it forbids, so they become U+FFFD.
std::string xml_text(std::string_view text) {
  std::string allowed;
  while (!text.empty()) {
    const auto [code, bytes, is_valid] = first_character(text);
    const bool is_reserved = code == 0xfffe || code == 0xffff;
    const bool is_control = code < ' ' && code != '\n' && code != '\t';
    allowed += is_valid && !is_reserved && !is_control ? text.substr(0, bytes) : "\ufffd";
    text.remove_prefix(bytes);
  }
  return allowed;
}

void set_text(pugi::xml_node node, const char* attribute, std::string_view text) {
  node.append_attribute(attribute) = xml_text(text).c_str();
}

/// A child on a line of its own.
pugi::xml_node add_line(pugi::xml_node parent, const char* element) {
  if (parent.first_child().empty()) parent.text() = "\n";
  const pugi::xml_node child = parent.append_child(element);
  parent.append_child(pugi::node_pcdata).set_value("\n");
  return child;
}

class Suite {
 public:
  Suite(pugi::xml_node suites, std::string name) : suites_(suites), name_(std::move(name)) {}

  /// A case that does not fail is skipped if its program did not load, or if `unjudged` says what was not judged.
  void add(const std::string& name, const Findings& findings, const Load* load, const std::string& unjudged) {
    const bool is_refused = load != nullptr && !load->result.loaded;
    std::string details;
    for (const Finding& finding : findings)
      details += fmt::format("{}: {}\n", name_of(finding.level), to_text(finding));
    if (is_refused) details += load->result.log;
    if (load != nullptr && load->explanation) details += to_text(*load->explanation, "");
    pugi::xml_node test = add_case(name);
    if (const Level level = gravest(findings); level >= Level::Undecided) {
      const Finding& worst = *std::ranges::find(findings, level, &Finding::level);
      count(level == Level::Failure ? "failures" : "errors");
      const pugi::xml_node fault = test.append_child(level == Level::Failure ? "failure" : "error");
      set_text(fault, "type", name_of(worst.kind));
      set_text(fault, "message", worst.message);
      fault.text() = xml_text(details).c_str();
      return;
    }
    if (is_refused || !unjudged.empty()) {
      count("skipped");
      set_text(test.append_child("skipped"), "message", is_refused ? load->result.reason : unjudged);
    }
    if (!details.empty()) test.append_child("system-out").text() = xml_text(details).c_str();
  }

 private:
  /// The suite appears with its first case.
  pugi::xml_node add_case(const std::string& name) {
    if (suite_.empty()) {
      suite_ = add_line(suites_, "testsuite");
      set_text(suite_, "name", name_);
      for (const char* counter : {"tests", "failures", "errors", "skipped"}) suite_.append_attribute(counter) = 0;
    }
    count("tests");
    const pugi::xml_node test = add_line(suite_, "testcase");
    set_text(test, "classname", name_);
    set_text(test, "name", name);
    return test;
  }

  void count(const char* counter) { suite_.attribute(counter) = suite_.attribute(counter).as_int() + 1; }

  pugi::xml_node suites_;
  pugi::xml_node suite_;
  std::string name_;
};

std::string unjudged_in(const MeasuredProgram& program, const Load& load) {
  for (const auto& [budget, kernel, configuration, workload] : program.unjudged) {
    if (kernel == load.kernel && configuration == load.configuration)
      return fmt::format("{}={} was not judged{}", name_of(budget.metric), to_text(budget.limit),
                         workload.empty() ? "" : " under the workload " + workload);
  }
  return "";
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

std::string to_junit(const Measurement& measurement, const Findings& findings) {
  std::map<std::array<std::string, 5>, Findings> by_case;
  pugi::xml_document document;
  const pugi::xml_node suites = document.append_child("testsuites");
  set_text(suites, "name", "bpftrim");
  Suite general(suites, "bpftrim");
  for (const Finding& finding : findings) {
    const bool is_gap = finding.kind == Finding::Kind::NoBase || finding.kind == Finding::Kind::NoKernel;
    if (finding.program.empty()) general.add(to_text(finding), {finding}, nullptr, is_gap ? finding.message : "");
    by_case[{finding.object, finding.program, finding.kernel, finding.configuration, finding.rodata}].push_back(
        finding);
  }
  for (const MeasuredObject& object : measurement.objects) {
    Suite suite(suites, object.input);
    for (const MeasuredProgram& program : object.programs) {
      suite.add(program.name, by_case[{object.input, program.name}], nullptr, unjudged_in(program, {}));
      const auto add_load = [&](const Load& load) {
        const Findings& own = by_case[{object.input, program.name, load.kernel, load.configuration, load.rodata}];
        const bool is_flip = !load.rodata.empty() && load.rodata != kUnknownValues;
        if ((load.repeats_default || is_flip) && own.empty()) return;
        suite.add(fmt::format("{} on {}", program.name, setting_text(load.kernel, load.configuration, load.rodata)),
                  own, &load, load.rodata.empty() ? unjudged_in(program, load) : "");
      };
      std::ranges::for_each(program.figures.loads, add_load);
      std::ranges::for_each(program.figures.switch_loads(), add_load);
    }
  }
  std::ostringstream xml;
  document.save(xml, "", pugi::format_raw | pugi::format_no_declaration);
  return fmt::format("<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n{}\n", xml.str());
}

}  // namespace bpftrim
