#include <fmt/core.h>

#include <algorithm>
#include <bit>

#include "driver/check/formats.h"

namespace bpftrim {
namespace {

/// The length of the character that starts the text, or zero unless it is UTF-8 that XML allows.
std::size_t character_length(std::string_view text) {
  const auto first = static_cast<unsigned char>(text.front());
  if (first < 0x80) return first >= ' ' || first == '\n' || first == '\t' ? 1 : 0;
  const std::size_t length = std::countl_one(first);
  if (length < 2 || length > 4 || length > text.size()) return 0;
  std::uint32_t code = first & (0x7fU >> length);
  for (const char c : text.substr(1, length - 1)) {
    if ((c & 0xc0) != 0x80) return 0;
    code = code << 6 | (c & 0x3f);
  }
  constexpr std::array<std::uint32_t, 5> kLeast{0, 0, 0x80, 0x800, 0x10000};
  const bool is_reserved = (code >= 0xd800 && code <= 0xdfff) || code == 0xfffe || code == 0xffff || code > 0x10ffff;
  return code < kLeast.at(length) || is_reserved ? 0 : length;
}

std::string escaped(std::string_view text) {
  std::string xml;
  while (!text.empty()) {
    const std::size_t length = character_length(text);
    switch (text.front()) {
      case '<': xml += "&lt;"; break;
      case '>': xml += "&gt;"; break;
      case '&': xml += "&amp;"; break;
      case '"': xml += "&quot;"; break;
      default: xml += length == 0 ? "\ufffd" : text.substr(0, length);
    }
    text.remove_prefix(std::max<std::size_t>(length, 1));
  }
  return xml;
}

class Suite {
 public:
  explicit Suite(const std::string& name) : name_(escaped(name)) {}

  /// A case that does not fail is skipped if its program did not load, or if `unjudged` says what was not judged.
  void add(const std::string& name, const Findings& findings, const LoadResult* load, const std::string& unjudged) {
    const bool is_refused = load != nullptr && !load->loaded;
    std::string details;
    for (const Finding& finding : findings)
      details += fmt::format("{}: {}\n", name_of(finding.level), to_text(finding));
    if (is_refused) details += load->log;
    std::string body = details.empty() ? "" : fmt::format("<system-out>{}</system-out>", escaped(details));
    if (const Level level = gravest(findings); level >= Level::Undecided) {
      const Finding& worst = *std::ranges::find(findings, level, &Finding::level);
      ++(level == Level::Failure ? failures_ : errors_);
      body = fmt::format(R"(<{0} type="{1}" message="{2}">{3}</{0}>)", level == Level::Failure ? "failure" : "error",
                         name_of(worst.kind), escaped(worst.message), escaped(details));
    } else if (is_refused || !unjudged.empty()) {
      ++skipped_;
      body = fmt::format(R"(<skipped message="{}"/>{})", escaped(is_refused ? load->reason : unjudged), body);
    }
    ++tests_;
    cases_ += fmt::format("    <testcase classname=\"{}\" name=\"{}\">{}</testcase>\n", name_, escaped(name), body);
  }

  [[nodiscard]] std::string xml() const {
    if (tests_ == 0) return "";
    return fmt::format(
        "  <testsuite name=\"{}\" tests=\"{}\" failures=\"{}\" errors=\"{}\" skipped=\"{}\">\n{}  </testsuite>\n",
        name_, tests_, failures_, errors_, skipped_, cases_);
  }

 private:
  std::string name_;
  std::string cases_;
  int tests_ = 0;
  int failures_ = 0;
  int errors_ = 0;
  int skipped_ = 0;
};

std::string unjudged_in(const MeasuredProgram& program, const Load& load) {
  for (const auto& [budget, kernel, configuration] : program.unjudged) {
    if (kernel == load.kernel && configuration == load.configuration)
      return fmt::format("{}={} was not judged", name_of(budget.metric), to_text(budget.limit));
  }
  return "";
}

}  // namespace

std::string to_junit(const Measurement& measurement, const Findings& findings) {
  std::map<std::array<std::string, 5>, Findings> by_case;
  Suite general("bpftrim");
  for (const Finding& finding : findings) {
    const bool is_gap = finding.kind == Finding::Kind::NoBase || finding.kind == Finding::Kind::NoKernel;
    if (finding.program.empty()) general.add(to_text(finding), {finding}, nullptr, is_gap ? finding.message : "");
    by_case[{finding.object, finding.program, finding.kernel, finding.configuration, finding.rodata}].push_back(
        finding);
  }
  std::string suites = general.xml();
  for (const MeasuredObject& object : measurement.objects) {
    Suite suite(object.input);
    for (const MeasuredProgram& program : object.programs) {
      suite.add(program.name, by_case[{object.input, program.name}], nullptr, unjudged_in(program, {}));
      const auto add_load = [&](const Load& load) {
        const Findings& own = by_case[{object.input, program.name, load.kernel, load.configuration, load.rodata}];
        const bool is_flip = !load.rodata.empty() && load.rodata != kUnknownValues;
        if ((load.repeats_default || is_flip) && own.empty()) return;
        suite.add(fmt::format("{} on {}", program.name, setting_text(load.kernel, load.configuration, load.rodata)),
                  own, &load.result, load.rodata.empty() ? unjudged_in(program, load) : "");
      };
      std::ranges::for_each(program.figures.loads, add_load);
      std::ranges::for_each(program.figures.switch_loads(), add_load);
    }
    suites += suite.xml();
  }
  return fmt::format("<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites name=\"bpftrim\">\n{}</testsuites>\n",
                     suites);
}

}  // namespace bpftrim
