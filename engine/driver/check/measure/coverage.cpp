#include "driver/check/measure/coverage.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "bpf/labels.h"
#include "driver/check/measure/switches.h"
#include "elf/program_types.h"

namespace bpftrim {
namespace {

/// "task_struct.state" of "core:task_struct___old.state:exists".
std::string subject_of_reference(std::string name) {
  if (name.starts_with("core:")) name.erase(0, name.find(':') + 1);
  name.resize(std::min(name.find_first_of(":$"), name.size()));
  const std::size_t dot = std::min(name.find('.'), name.size());
  return without_flavor(name.substr(0, dot)) + name.substr(dot);
}

/// Charges each slot that was not walked to a branch that was, and that leads to it over such slots alone.
class HiddenCodeFinder {
 public:
  HiddenCodeFinder(const Input& input, std::size_t program, const std::vector<SlotRange>& walked, ObjectGuards& guards)
      : input_(input), guards_(guards), switches_(guards, list_settings(input.object), program) {
    for (const std::size_t function : input.reach(program)) {
      walked_[function].resize(input.function(function).slots);
      labels_.emplace(function, input.function(function).code);
    }
    for (const auto& [function, begin, end] : walked) {
      if (walked_.contains(function))
        std::fill(walked_[function].begin() + begin, walked_[function].begin() + end, true);
    }
    charged_ = walked_;
  }

  std::vector<HiddenCode> find(int unwalked) && {
    // A setting is what the user can change, so it comes first where several branches lead to the same code.
    for (const HiddenCode::Kind kind : {HiddenCode::Kind::Setting, HiddenCode::Kind::Kernel, HiddenCode::Kind::Other}) {
      for (const auto& [function, slots] : walked_) charge_branches(function, kind);
    }
    for (const auto& [key, entry] : found_) unwalked -= entry.code.slots;
    if (unwalked > 0) found_[{HiddenCode::Kind::Other, ""}].code.slots += unwalked;
    std::vector<HiddenCode> hidden;
    for (auto& [key, entry] : found_) hidden.push_back(std::move(entry.code));
    std::ranges::stable_sort(hidden, std::greater(), &HiddenCode::slots);
    return hidden;
  }

 private:
  struct Entry {
    HiddenCode code;
    int most_at_once = 0;
  };

  HiddenCode cause_at(std::size_t function, std::uint32_t slot) {
    const auto& guards = guards_.of(function).guards;
    const auto guard = guards.find(slot);
    if (guard == guards.end()) return {};
    if (!guard->second.of_kernel.empty())
      return {HiddenCode::Kind::Kernel, subject_of_reference(guard->second.of_kernel)};
    std::string setting = switches_.setting_behind(guard->second);
    return setting.empty() ? HiddenCode() : HiddenCode{HiddenCode::Kind::Setting, std::move(setting)};
  }

  void charge_branches(std::size_t function, HiddenCode::Kind kind) {
    const Code& code = input_.function(function).code;
    const auto is_open = [&](Position at) {
      while (at < code.size() && code[at].op == Op::Label) ++at;
      return at < code.size() && !charged_[function][code[at].origin];
    };
    for (Position at = 0; at < code.size(); ++at) {
      if (!code[at].is_conditional() || !walked_[function][code[at].origin]) continue;
      const Position target = labels_.at(function).find(code[at].label).value_or(code.size());
      if (!is_open(at + 1) && !is_open(target)) continue;
      const HiddenCode cause = cause_at(function, code[at].origin);
      if (cause.kind != kind) continue;
      const int slots = charge_from(function, at + 1) + charge_from(function, target);
      Entry& entry = found_.try_emplace({kind, cause.cause}, Entry{cause}).first->second;
      entry.code.slots += slots;
      if (slots > entry.most_at_once) entry.code.source = input_.object.source_line(function, code[at].origin);
      entry.most_at_once = std::max(entry.most_at_once, slots);
    }
  }

  int charge_from(std::size_t first_function, Position start) {
    int slots = 0;
    for (std::vector pending{std::pair(first_function, start)}; !pending.empty();) {
      auto [function, at] = pending.back();
      pending.pop_back();
      for (const Code& code = input_.function(function).code; at < code.size(); ++at) {
        const Insn& insn = code[at];
        if (insn.op == Op::Label) continue;
        if (charged_[function][insn.origin]) break;
        charged_[function][insn.origin] = true;
        slots += insn.slots();
        const auto callee = insn.ref == kNoRef ? std::nullopt : input_.object.callee_at(function, insn.origin);
        if (callee && walked_.contains(*callee)) pending.emplace_back(*callee, 0);
        if (insn.has_target())
          pending.emplace_back(function, labels_.at(function).find(insn.label).value_or(code.size()));
        if (!insn.falls_through()) break;
      }
    }
    return slots;
  }

  const Input& input_;
  ObjectGuards& guards_;
  Switches switches_;
  /// These go by function, and then by slot.
  std::map<std::size_t, std::vector<bool>> walked_;
  std::map<std::size_t, std::vector<bool>> charged_;
  std::map<std::size_t, LabelTable> labels_;
  std::map<std::pair<HiddenCode::Kind, std::string>, Entry> found_;
};

}  // namespace

std::string_view name_of(HiddenCode::Kind kind) {
  constexpr std::array<std::string_view, 3> kNames{"setting", "kernel", "other"};
  return kNames.at(static_cast<std::size_t>(kind));
}

std::string to_text(const CodeCoverage& coverage) {
  constexpr std::size_t kShown = 3;
  std::vector<std::string> parts;
  int rest = 0;
  for (const auto& [kind, cause, slots, source] : coverage.hidden) {
    if (parts.size() == kShown) {
      rest += slots;
      continue;
    }
    const std::string count = fmt::format("{} slot{}", slots, slots == 1 ? "" : "s");
    std::string& part = parts.emplace_back(
        kind == HiddenCode::Kind::Other
            ? fmt::format("the verifier finds {} dead", count)
            : fmt::format("{} {} hides {}", kind == HiddenCode::Kind::Setting ? "the setting" : "the kernel's", cause,
                          count));
    if (source && source->line != 0)
      part += fmt::format(" ({}:{})", std::filesystem::path(source->file).filename().string(), source->line);
  }
  if (rest > 0) parts.push_back(fmt::format("other branches hide {}", rest));
  return fmt::format("{}", fmt::join(parts, ", "));
}

int slots_in(std::vector<SlotRange> ranges) {
  std::ranges::sort(ranges, {}, [](const SlotRange& range) { return std::pair(range.function, range.begin); });
  int slots = 0;
  SlotRange counted;
  for (const SlotRange& range : ranges) {
    const std::uint32_t done = range.function == counted.function ? counted.end : 0;
    counted = {range.function, std::max(range.begin, done), std::max(range.end, done)};
    slots += static_cast<int>(counted.end - counted.begin);
  }
  return slots;
}

CodeCoverage coverage_of(const Input& input, std::size_t program, const std::vector<SlotRange>& walked,
                         ObjectGuards& guards) {
  CodeCoverage coverage{.walked = slots_in(walked)};
  for (const std::size_t function : input.reach(program)) coverage.slots += input.function(function).slots;
  coverage.slots = std::max(coverage.slots, coverage.walked);
  if (coverage.walked > 0 && coverage.walked < coverage.slots)
    coverage.hidden = HiddenCodeFinder(input, program, walked, guards).find(coverage.slots - coverage.walked);
  return coverage;
}

}  // namespace bpftrim
