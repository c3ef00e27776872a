#include <fmt/core.h>

#include <algorithm>
#include <limits>

#include "formats/rewrites/rewrite_file.h"
#include "formats/rewrites/step_text.h"
#include "support/error.h"
#include "support/files.h"
#include "support/input_limits.h"
#include "support/scanner.h"

namespace bpftrim {
namespace {

constexpr std::int64_t kMaxPosition = std::numeric_limits<std::int32_t>::max();

SearchEffort parse_effort(Scanner& in) {
  if (in.accept("converged")) return {SearchEffort::kConverged};
  if (in.accept("stage")) {
    const int stage = static_cast<int>(in.number_between(0, SearchEffort::kConverged - 1));
    return {stage, static_cast<std::uint32_t>(in.accept("at") ? in.number_between(0, UINT32_MAX) : 0)};
  }
  // Before version 5 it was the time of a search, whose rules were fewer than today's.
  const std::int64_t milliseconds = in.number_between(0, std::numeric_limits<std::int64_t>::max());
  in.expect("ms");
  return {in.accept("converged") || milliseconds > 0 ? SearchEffort::kSecondSweep : SearchEffort::kFirstSweep};
}

class Parser {
 public:
  explicit Parser(RewriteFile& file) : file_(file) {}

  void read(std::string_view line, int number) {
    Scanner in(line);
    if (in.accept("#")) {
      if (step_ != nullptr) step_->notes.emplace_back(in.rest());
      if (step_ == nullptr && group_ != nullptr) group_->notes.emplace_back(in.rest());
    } else if (!in.done()) {
      read_statement(in, number);
      in.expect_end();
    }
  }

  void finish() const {
    // A file without a statement, as `touch` makes it, has no records.
    if (version_ != 0 && !has_ended_) throw InputError("it is cut short: the last line, \"end\", is missing");
  }

 private:
  void read_statement(Scanner& in, int number) {
    if (has_ended_) in.fail("nothing after \"end\"");
    const std::string_view keyword = in.word();
    if (version_ == 0) {
      read_header(keyword, in);
    } else if (keyword == "fusion") {
      close_record();
      fusion_ = &file_.fusions.emplace_back();
      input_limit::kFusions.require(file_.fusions.size());
      fusion_->read_line(keyword, in);
      if (version_ < 4 && !results_.emplace(fusion_->name, "").second) in.fail("each fusion once");
    } else if (keyword == "specialization") {
      close_record();
      specialization_ = &file_.specializations.emplace_back();
      InputLimit{input_limit::kFusions.most, "specializations"}.require(file_.specializations.size());
      specialization_->read_line(keyword, in);
      if (version_ < 4 && !results_.emplace(specialization_->name, "").second) in.fail("each result once");
    } else if (keyword == "group" || keyword == "end") {
      close_record();
      has_ended_ = keyword == "end";
      if (!has_ended_) group_ = &file_.groups.emplace_back(GroupRecord{.name = std::string(in.word())});
    } else if (keyword == "path" && (fusion_ != nullptr || specialization_ != nullptr)) {
      (fusion_ != nullptr ? fusion_->path : specialization_->path) = in.rest();
    } else if (fusion_ != nullptr) {
      fusion_->read_line(keyword, in);
    } else if (specialization_ != nullptr) {
      specialization_->read_line(keyword, in);
    } else if (group_ == nullptr) {
      in.fail("\"group\"");
    } else if (keyword == "step" || keyword == "then") {
      open_step(keyword == "then", in, number);
    } else if (keyword == "function") {
      close_step();
      function_ = in.word();
    } else if (step_ != nullptr) {
      if (!read_body_line(keyword, in, numbering_of(step_->function), *step_))
        in.fail(step_->hunks.empty() ? "at, rename or move" : "at, -, +, cut, step, then, function, group or end");
    } else if (keyword == "numbers" && !function_.empty() && !group_->steps_by_function().contains(function_)) {
      group_->numberings[function_] = Numbering::parse(in);
    } else {
      read_group_line(keyword, in);
    }
  }

  void read_header(std::string_view keyword, Scanner& in) {
    if (keyword != "bpftrim-rewrites")
      throw InputError("it is not a rewrite file: it does not start with \"bpftrim-rewrites\"");
    const std::int64_t version = in.number();
    if (version < 1 || version > RewriteFile::kVersion) {
      throw InputError(fmt::format("it has format version {}, and this bpftrim reads versions 1 to {}", version,
                                   RewriteFile::kVersion));
    }
    version_ = version;
  }

  void read_group_line(std::string_view keyword, Scanner& in) {
    if (keyword == "object") {
      group_->object = in.rest();
    } else if (keyword == "path") {
      group_->path = in.rest();
    } else if (keyword == "spare") {
      group_->is_spare = true;
    } else if (keyword == "checker") {
      group_->checker = static_cast<int>(in.number_between(1, kMaxPosition));
    } else if (keyword == "input" || keyword == "result") {
      (keyword == "input" ? group_->input : group_->result) = parse_digest(in);
    } else if (keyword == "options") {
      group_->settings = parse_settings(in.rest());
      has_options_ = true;
    } else if (keyword == "effort") {
      group_->effort = parse_effort(in);
    } else if (keyword == "searched") {
      const std::string function(in.word());
      group_->searched[function] = parse_effort(in);
    } else if (keyword == "loaded-on") {
      group_->kernels.emplace_back(in.rest());
    } else if (keyword == "banned") {
      auto& slots = group_->banned[std::string(in.word())];
      while (!in.done()) slots.insert(in.number_between(0, kMaxPosition));
    } else {
      in.fail(
          "spare, object, path, input, result, options, checker, effort, searched, loaded-on, banned, function or "
          "step");
    }
  }

  void open_step(bool goes_on, Scanner& in, int number) {
    if (goes_on && (step_ == nullptr || step_->is_positional)) in.fail("\"step\" before \"then\"");
    if (goes_on) step_->is_preparation = true;
    close_step();
    step_ =
        &group_->steps.emplace_back(StepRecord{.name = std::string(in.word()), .function = function_, .line = number});
    if (!function_.empty() && (goes_on || in.done())) return;
    in.expect("in");
    step_->function = in.word();
    step_->is_positional = true;
    function_.clear();
  }

  [[nodiscard]] const Numbering& numbering_of(const std::string& function) const {
    static const Numbering plain;
    const auto found = group_->numberings.find(function);
    return found == group_->numberings.end() ? plain : found->second;
  }

  void close_step() {
    if (step_ != nullptr && step_->hunks.empty() && step_->renamings.empty() && !step_->move)
      throw InputError("the step before this line changes nothing");
    step_ = nullptr;
  }

  template <class Record>
  void close_result(const Record& record) {
    record.require_complete();
    if (version_ >= 4 && !results_.emplace(record.name, record.path).second)
      throw InputError(fmt::format("expected each result once, but {} before this line is there twice", record.name));
  }

  void close_record() {
    close_step();
    if (group_ != nullptr && (group_->input.empty() || group_->result.empty() || !has_options_)) {
      throw InputError(fmt::format("the group {} before this line lacks its input, result or options", group_->name));
    }
    if (group_ != nullptr && version_ < 4) group_->checker = 1;
    if (fusion_ != nullptr) close_result(*fusion_);
    if (specialization_ != nullptr) close_result(*specialization_);
    group_ = nullptr;
    fusion_ = nullptr;
    specialization_ = nullptr;
    has_options_ = false;
    function_.clear();
  }

  RewriteFile& file_;
  GroupRecord* group_ = nullptr;
  FusionRecord* fusion_ = nullptr;
  SpecializationRecord* specialization_ = nullptr;
  StepRecord* step_ = nullptr;
  /// That of the last line "function".
  std::string function_;
  /// The name and the path of each fusion and specialization.
  std::set<std::pair<std::string, std::string>> results_;
  /// Zero until the first statement has been read.
  std::int64_t version_ = 0;
  bool has_options_ = false;
  bool has_ended_ = false;
};

}  // namespace

RewriteFile RewriteFile::parse(std::string_view text, const std::string& name) {
  RewriteFile file{name};
  Parser parser(file);
  int number = 0;
  try {
    while (!text.empty()) {
      const std::size_t end = std::min(text.find('\n'), text.size());
      parser.read(text.substr(0, end), ++number);
      text.remove_prefix(std::min(end + 1, text.size()));
    }
    parser.finish();
  } catch (const InputError& error) {
    throw InputError(fmt::format("{}:{}: {}", name, std::max(number, 1), error.what()));
  }
  return file;
}

RewriteFile RewriteFile::read(const std::filesystem::path& path) {
  return parse(read_text_file(path, input_limit::kRewriteFile), path.string());
}

}  // namespace bpftrim
