// The page has no script, and its policy forbids any, so that source text can do nothing but be read.

#include <algorithm>
#include <map>
#include <set>

#include "cli/explain_parts.h"
#include "cli/report_parts.h"
#include "driver/explain/explain.h"
#include "driver/explain/hot_spots.h"
#include "driver/explain/source_index.h"
#include "support/scanner.h"

namespace bpftrim {
namespace {

constexpr std::string_view kPageHead = R"(<!DOCTYPE html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>bpftrim explain</title>
<style>
:root { color-scheme: light dark; --rule: #8884; --faint: #8881; --heat: #f8822055; --bad: #d8343c; }
body { font: 15px/1.45 system-ui, sans-serif; max-width: 76rem; margin: 2rem auto; padding: 0 1rem; }
h2 { margin-top: 2.5rem; border-bottom: 1px solid var(--rule); }
h2 small, .gap, .number, .note { color: #888; font-weight: normal; }
h3, h4 { margin: 1.2rem 0 .4rem; font-size: 1rem; }
.scroll { overflow-x: auto; }
table { border-collapse: collapse; font-variant-numeric: tabular-nums; }
th, td { padding: .1rem .6rem; text-align: left; white-space: nowrap; }
th { border-bottom: 1px solid var(--rule); }
tr:hover { background: var(--faint); }
tr:target { outline: 2px solid #f88220; }
.n, .number { text-align: right; }
.heat { min-width: 5rem; background: linear-gradient(to left, var(--heat) var(--share), transparent 0); }
code, .code { font: 13px/1.45 ui-monospace, monospace; tab-size: 4; }
.code { white-space: pre; }
.bad { color: var(--bad); }
.mark { margin-left: 1rem; padding: 0 .4rem; border-radius: .3rem; font: 12px system-ui, sans-serif; background: var(--rule); }
.mark.bad { color: #fff; background: var(--bad); }
dl { display: grid; grid-template-columns: max-content 1fr; gap: .3rem 1rem; padding: .6rem 1rem; border-left: 3px solid var(--bad); background: var(--faint); }
dt { font-weight: 600; }
dd { margin: 0; }
summary { margin-top: 1rem; font-weight: 600; cursor: pointer; }
</style>
</head>
<body>
<h1>The verifier's work</h1>
)";

std::string html(std::string_view text) {
  std::string plain;
  for (const char c : text) plain += c == '\t' ? "    " : printable({&c, 1});
  std::string escaped;
  for (const char c : terminal_text(plain)) {
    const bool is_markup = std::string_view("<>&\"'").find(c) != std::string_view::npos;
    escaped += is_markup ? fmt::format("&#{};", int{c}) : std::string(1, c);
  }
  return escaped;
}

/// One of bpftrim's own sentences, in which code stands between backticks.
std::string prose(std::string_view text) {
  std::string marked;
  bool is_code = false;
  for (const char c : html(text)) {
    if (c == '`') is_code = !is_code;
    marked += c != '`' ? std::string(1, c) : is_code ? "<code>" : "</code>";
  }
  return is_code ? marked + "</code>" : marked;
}

double percent_share(std::uint64_t part, std::uint64_t whole) {
  return 100.0 * static_cast<double>(part) / static_cast<double>(std::max<std::uint64_t>(whole, 1));
}

/// The bar is `part` of `whole`.
std::string heat_cell(std::uint64_t part, std::uint64_t whole) {
  return fmt::format(R"(<td class="n heat" style="--share:{:.0f}%">{}</td>)", percent_share(part, whole), part);
}

std::string growth_cell(std::int64_t growth) {
  return fmt::format(R"(<td class="n{}">{}</td>)", growth > 0 ? " bad" : "",
                     growth == 0 ? "" : fmt::format("{:+}", growth));
}

/// One program, with its source beside the work of each load.
class ProgramSection {
 public:
  ProgramSection(const ExplainedProgram& program, std::size_t number) : program_(program), number_(number) {
    for (const Load* load : program.loads) {
      if (load->explanation) annotate(*load);
    }
    std::size_t count = 0;
    for (auto& [key, row] : rows_) row.anchor = fmt::format("p{}-{}", number_, ++count);
  }

  [[nodiscard]] std::string text(std::size_t top) const {
    std::string text = fmt::format("<h2 id=\"p{}\">{} <small>{}</small></h2>\n", number_, html(program_.program->name),
                                   html(program_.object->input));
    for (const Load* load : program_.loads) {
      text += fmt::format("<h3{}>{}</h3>\n", load->result.loaded ? "" : R"( class="bad")",
                          html(load_headline(*program_.program, *load)));
      if (!load->explanation) continue;
      const Explanation& explanation = *load->explanation;
      if (explanation.diagnosis) text += diagnosis_list(*explanation.diagnosis);
      if (shows_work(*load)) {
        text += spot_table(top_hot_spots(explanation.hot_spots, top, false), explanation.counted_instructions);
        if (const std::vector<HotSpot> grown = top_hot_spots(explanation.hot_spots, top, true); !grown.empty())
          text += "<h4>What grew</h4>\n" + spot_table(grown, explanation.counted_instructions);
      }
      for (const std::string& caveat : load_caveats(*program_.program, *load))
        text += fmt::format("<p class=\"note\">{}</p>\n", html(caveat));
    }
    return rows_.empty() ? text : text + listing();
  }

 private:
  /// A file and a line, or a function and a slot.
  using RowKey = std::pair<std::string, std::uint32_t>;

  struct SourceRow {
    std::string anchor;
    std::string text;
    std::map<const Load*, const HotSpot*> work;
    std::set<std::string> marks;
  };

  static RowKey key_of(const SourcePlace& place) {
    return place.has_source() ? RowKey(place.file, place.line) : RowKey(place.function, place.slot);
  }

  SourceRow& row_at(const SourcePlace& place) {
    return rows_.try_emplace(key_of(place), SourceRow{.text = place.text}).first->second;
  }

  void annotate(const Load& load) {
    const Explanation& explanation = *load.explanation;
    const auto mark = [&](const SourcePlace& place, std::string_view style, const std::string& words) {
      const std::string setting =
          program_.loads.size() == 1 ? "" : setting_text(load.kernel, load.configuration) + ": ";
      row_at(place).marks.insert(fmt::format(R"(<span class="mark{}">{}</span>)", style, html(setting + words)));
    };
    for (const HotSpot& spot : explanation.hot_spots) {
      const double share = percent_share(spot.instructions, explanation.counted_instructions);
      if (spot.kind == HotSpot::Kind::Line) {
        row_at(spot.place).work[&load] = &spot;
        heaviest_[&load] = std::max(heaviest_[&load], spot.instructions);
        is_compared_ = is_compared_ || spot.base_instructions;
      } else if (spot.kind != HotSpot::Kind::Function && shows_work(load) && share >= 5) {
        mark(spot.place, "", fmt::format("{} {:.0f}%", name_of(spot.kind), share));
      }
    }
    if (!explanation.diagnosis) return;
    if (const auto& place = explanation.diagnosis->refused_at) mark(*place, " bad", "refused here");
    if (const auto& place = explanation.diagnosis->lost_at) mark(*place, " bad", "lost here");
  }

  [[nodiscard]] std::string link_to(const SourcePlace& place, const std::string& label) const {
    const auto row = rows_.find(key_of(place));
    return row == rows_.end() ? html(label) : fmt::format(R"(<a href="#{}">{}</a>)", row->second.anchor, html(label));
  }

  [[nodiscard]] std::string diagnosis_list(const Diagnosis& diagnosis) const {
    const auto located = [&](std::string_view label, const std::optional<SourcePlace>& place) {
      return place ? fmt::format("<dt>{}</dt><dd>{} <code>{}</code></dd>", label, link_to(*place, place_text(*place)),
                                 html(trim(place->text)))
                   : "";
    };
    return fmt::format(
        "<dl><dt>Cause</dt><dd>{}</dd>{}{}{}{}</dl>\n", prose(diagnosis.cause),
        located("Refused at", diagnosis.refused_at), located("Lost at", diagnosis.lost_at),
        diagnosis.unsafe ? fmt::format("<dt>Input</dt><dd>{}</dd>", prose(input_in_words(diagnosis.unsafe->run.input)))
                         : "",
        diagnosis.advice.empty() ? "" : fmt::format("<dt>Change</dt><dd>{}</dd>", prose(diagnosis.advice)));
  }

  [[nodiscard]] std::string spot_table(const std::vector<HotSpot>& spots, std::uint64_t total) const {
    std::string text = fmt::format(
        R"(<div class="scroll"><table><tr><th>Kind</th><th class="n">Verified</th><th class="n">Share</th>{}<th class="n">Paths</th><th>Where</th><th>Source</th></tr>)",
        is_compared_ ? R"(<th class="n">Change</th>)" : "");
    for (const HotSpot& spot : spots) {
      const bool is_function = spot.kind == HotSpot::Kind::Function;
      text += fmt::format(
          R"(<tr><td>{}</td>{}<td class="n">{:.1f}%</td>{}<td class="n">{}</td><td>{}</td><td class="code">{}</td></tr>)",
          name_of(spot.kind), heat_cell(spot.instructions, total), percent_share(spot.instructions, total),
          is_compared_ ? growth_cell(spot.growth()) : "", events_text(spot),
          link_to(spot.place, is_function ? spot.place.function : place_text(spot.place)),
          is_function ? "" : html(trim(spot.place.text)));
      text += '\n';
    }
    return text + "</table></div>\n";
  }

  [[nodiscard]] std::string listing_head(const std::string& file) const {
    std::string text = fmt::format(R"(<h4>{}</h4><div class="scroll"><table><tr>)", html(file));
    for (const Load* load : program_.loads)
      text += fmt::format(R"(<th class="n">{}</th>{})", html(setting_text(load->kernel, load->configuration)),
                          is_compared_ ? R"(<th class="n">Change</th>)" : "");
    return text + "<th></th><th></th></tr>\n";
  }

  [[nodiscard]] std::string work_cells(const SourceRow& row) const {
    std::string cells;
    for (const Load* load : program_.loads) {
      const HotSpot* spot = row.work.contains(load) ? row.work.at(load) : nullptr;
      cells += spot == nullptr ? "<td></td>" : heat_cell(spot->instructions, heaviest_.at(load));
      if (is_compared_) cells += growth_cell(spot == nullptr ? 0 : spot->growth());
    }
    return cells;
  }

  /// An object holds only the lines that have instructions.
  [[nodiscard]] std::string listing() const {
    constexpr std::string_view kTableEnd = "</table></div>\n";
    constexpr std::size_t kLongestOpenListing = 100;
    constexpr std::uint32_t kLongestSilentGap = 3;
    std::string text = fmt::format("<details{}><summary>Annotated source</summary>\n",
                                   rows_.size() <= kLongestOpenListing ? " open" : "");
    const RowKey* last = nullptr;
    for (const auto& [key, row] : rows_) {
      if (last == nullptr || last->first != key.first) {
        text += fmt::format("{}{}", last == nullptr ? "" : kTableEnd, listing_head(key.first));
      } else if (key.second > last->second + kLongestSilentGap) {
        text += fmt::format("<tr>{}<td class=\"number\">&#8942;</td><td></td></tr>\n", work_cells({}));
      }
      text += fmt::format("<tr id=\"{}\">{}<td class=\"number\">{}</td><td class=\"code\">{}{}</td></tr>\n", row.anchor,
                          work_cells(row), key.second, html(row.text), fmt::join(row.marks, ""));
      last = &key;
    }
    return fmt::format("{}{}</details>\n", text, kTableEnd);
  }

  const ExplainedProgram& program_;
  std::size_t number_;
  std::map<RowKey, SourceRow> rows_;
  /// The work of each load's costliest line.
  std::map<const Load*, std::uint64_t> heaviest_;
  bool is_compared_ = false;
};

std::string program_index(const std::vector<ExplainedProgram>& programs) {
  std::string text =
      R"(<div class="scroll"><table><tr><th>Program</th><th>Object</th><th>Kernel</th><th class="n">Verified</th><th class="n">Change</th></tr>)";
  std::size_t number = 0;
  for (const auto& [object, program, loads] : programs) {
    std::string names =
        fmt::format(R"(<td><a href="#p{}">{}</a></td><td>{}</td>)", ++number, html(program->name), html(object->input));
    for (const Load* load : loads) {
      const LoadResult& result = load->result;
      text += fmt::format("<tr>{}<td>{}</td>{}{}</tr>\n", std::exchange(names, "<td></td><td></td>"),
                          html(setting_text(load->kernel, load->configuration)),
                          result.loaded ? heat_cell(result.verified_instructions, KernelLimits().verified_instructions)
                                        : fmt::format(R"(<td class="n bad">{}</td>)", verified(result)),
                          growth_cell(program->work_growth(*load)));
    }
  }
  return text + "</table></div>\n";
}

}  // namespace

std::string explanation_page(const CheckReport& report, std::size_t top) {
  const std::vector<ExplainedProgram> programs = explained_programs(report.measurement);
  std::string page = std::string(kPageHead) + program_index(programs);
  for (const std::string& note : run_notes(report)) page += fmt::format("<p class=\"bad\">{}</p>\n", html(note));
  for (std::size_t i = 0; i < programs.size(); ++i) page += ProgramSection(programs[i], i + 1).text(top);
  return page + "</body>\n</html>\n";
}

}  // namespace bpftrim
