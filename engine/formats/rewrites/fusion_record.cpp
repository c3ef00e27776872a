#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <tuple>

#include "formats/rewrites/records.h"
#include "proof/splice/spelling.h"
#include "support/error.h"
#include "support/text.h"

namespace bpftrim {
namespace {

constexpr std::int64_t kMaxCount = 1'000'000;
/// The bytes of each field of a `struct sock_filter`.
constexpr auto kClassicFields = std::to_array<std::size_t>({2, 1, 1, 4});

constexpr auto kSwitches = std::to_array<std::pair<std::string_view, bool Fusion::*>>({
    {"count-empty-slots", &Fusion::counts_empty_slots},
    {"keep-empty-calls", &Fusion::keeps_empty_calls},
    {"clear-spills", &Fusion::clears_spills},
    {"keep-checks", &Fusion::keeps_checks},
    {"assume-depth", &Fusion::assumes_depth},
    {"as-attached", &Fusion::as_attached},
});
constexpr auto kLists = std::to_array<std::pair<std::string_view, std::vector<std::string> Fusion::*>>({
    {"entry", &Fusion::entries},
    {"same", &Fusion::same},
    {"apart", &Fusion::apart},
    {"plain", &Fusion::plain_runs},
});

std::string filter_text(const Bytes& filter) {
  std::string text = "  filter\n";
  for (std::size_t at = 0; at < filter.size();) {
    text += "    insn";
    for (const std::size_t size : kClassicFields) {
      std::uint32_t value = 0;
      for (std::size_t byte = 0; byte < size; ++byte) value |= std::uint32_t{filter.at(at++)} << (8 * byte);
      text += size == 1 ? fmt::format(" {}", value) : fmt::format(" {:#x}", value);
    }
    text += '\n';
  }
  return text;
}

std::string profiles_text(const ProfileTarget& target, const ProfileBuild& build) {
  std::string text;
  if (target.runtime) text += fmt::format("  runtime {}\n", *target.runtime);
  if (target.caps) text += fmt::format("  caps {}\n", target.caps_text());
  if (target.release) text += fmt::format("  linux {}\n", target.release_text());
  if (!build.libseccomp.empty()) text += fmt::format("  libseccomp {}\n", exact(build.libseccomp));
  for (const auto& [arch, calls] : build.unknown_calls)
    text += fmt::format("  unknown-calls {} {}\n", arch, fmt::join(calls, " "));
  return text;
}

void read_classic_insn(Bytes& filter, Scanner& in) {
  for (const std::size_t size : kClassicFields) {
    const std::int64_t value = in.number_between(0, (std::int64_t{1} << (8 * size)) - 1);
    for (std::size_t byte = 0; byte < size; ++byte) filter.push_back(static_cast<std::uint8_t>(value >> (8 * byte)));
  }
}

}  // namespace

std::string fusion_options_text(const Fusion& fusion, std::string_view prefix) {
  std::string text;
  const auto add = [&](std::string_view keyword, const std::string& value) {
    text += fmt::format("{}{}{}{}\n", prefix, keyword, value.empty() ? "" : " ", exact(value));
  };
  if (fusion.kind == FusionKind::Chain) {
    add("hook", std::string(name_of(fusion.hook)));
    add("name", fusion.name);
  }
  for (const ChainMember& member : fusion.members) add(fmt::format("member {}", member.input + 1), member.program);
  if (!fusion.license.empty()) add("license", fusion.license);
  for (const FilledSlot& slot : fusion.slots) add("slot", fmt::format("{}:{}={}", slot.map, slot.index, slot.program));
  for (const ReplaceableSlots& slots : fusion.replaceable) add("replaceable", spelled(slots));
  if (!fusion.is_from_older_checker()) add("unfilled-slots", fusion.assumes_empty_slots ? "empty" : "open");
  for (const std::string& map : fusion.resizable_maps) add("resizable-map", map);
  for (const auto& [keyword, field] : kSwitches) {
    if (fusion.*field) add(keyword, "");
  }
  for (const auto& [keyword, field] : kLists) {
    for (const std::string& value : fusion.*field) add(keyword, value);
  }
  for (const FusionCut& cut : fusion.cuts)
    add(fmt::format("cut {} after {}", cut.run, cut.length), std::string(trim(printable(cut.reason))));
  return text;
}

void read_fusion_option(Fusion& fusion, std::string_view keyword, Scanner& in) {
  const auto is_it = [&](const auto& entry) { return entry.first == keyword; };
  const bool is_chain = fusion.kind == FusionKind::Chain;
  if (const auto* flag = std::ranges::find_if(kSwitches, is_it); flag != kSwitches.end()) {
    fusion.*flag->second = true;
  } else if (const auto* list = std::ranges::find_if(kLists, is_it); list != kLists.end()) {
    (fusion.*list->second).emplace_back(in.rest());
  } else if (keyword == "slot") {
    fusion.slots.push_back(parse_filled_slot(in.rest()));
  } else if (keyword == "replaceable") {
    fusion.replaceable.push_back(parse_replaceable_slots(in.rest()));
  } else if (keyword == "unfilled-slots") {
    fusion.assumes_empty_slots = in.accept("empty");
    if (!fusion.assumes_empty_slots && !in.accept("open")) in.fail("open or empty");
  } else if (keyword == "resizable-map") {
    fusion.resizable_maps.emplace(in.rest());
  } else if (keyword == "cut") {
    FusionCut& cut = fusion.cuts.emplace_back(FusionCut{.run = std::string(in.word())});
    in.expect("after");
    cut.length = in.number_between(1, kMaxCount);
    cut.reason = in.rest();
  } else if (is_chain && keyword == "hook") {
    fusion.hook = parse_chain_hook(in.word());
  } else if (is_chain && keyword == "member") {
    const std::size_t input = in.number_between(1, kMaxCount) - 1;
    fusion.members.push_back({input, std::string(in.rest())});
  } else if (is_chain && (keyword == "name" || keyword == "license")) {
    (keyword == "name" ? fusion.name : fusion.license) = in.rest();
  } else {
    in.fail("an option of this kind of fusion");
  }
}

RecordedSource RecordedSource::parse(Scanner& in) {
  std::string digest = parse_digest(in);
  if (in.done()) in.fail("a path");
  return {std::string(in.rest()), std::move(digest)};
}

std::string RecordedSource::text() const { return fmt::format("  from {} {}\n", digest, exact(path)); }

const std::string& exact(const std::string& value) {
  if (trim(printable(value)) != value)
    throw InputError(fmt::format(R"("{}": a rewrite file holds no control characters or outer blanks)", value));
  return value;
}

std::string parse_digest(Scanner& in) {
  const std::string_view word = in.word();
  if (word.size() != 32 || word.find_first_not_of("0123456789abcdef") != std::string_view::npos)
    in.fail("32 hex digits");
  return std::string(word);
}

std::string parse_result_name(Scanner& in) {
  std::string name(in.rest());
  if (!is_file_name(name)) in.fail("a file name without a folder");
  return name;
}

std::string FusionRecord::text() const {
  std::string text = fmt::format("\nfusion {} {}\n", kind_of(programs), exact(name));
  if (is_declared) text += "  declared\n";
  for (const RecordedSource& source : sources) text += source.text();
  if (programs) return text + fusion_options_text(*programs, "  ");
  text += fmt::format("  arch {}\n", arch) + profiles_text(target, build);
  for (const Bytes& filter : filters) text += filter_text(filter);
  return text;
}

void FusionRecord::read_line(std::string_view keyword, Scanner& in) {
  if (keyword == "fusion") {
    programs = parse_fusion_kind(in.word());
    name = parse_result_name(in);
    // This is what a record means that has neither the line "unfilled-slots" nor "clear-spills".
    if (programs) std::tie(programs->assumes_empty_slots, programs->clears_spills) = std::pair(true, false);
  } else if (keyword == "declared") {
    is_declared = true;
  } else if (keyword == "from") {
    sources.push_back(RecordedSource::parse(in));
  } else if (programs) {
    read_fusion_option(*programs, keyword, in);
  } else if (keyword == "arch") {
    arch = in.word();
  } else if (ProfileTarget::has_key(keyword)) {
    target.set(keyword, in.rest());
  } else if (keyword == "libseccomp") {
    build.libseccomp = in.word();
  } else if (keyword == "unknown-calls") {
    std::set<std::string>& calls = build.unknown_calls[std::string(in.word())];
    while (!in.done()) calls.emplace(in.word());
  } else if (keyword == "filter") {
    filters.emplace_back();
  } else if (keyword == "insn" && !filters.empty()) {
    read_classic_insn(filters.back(), in);
  } else {
    in.fail("declared, from, arch, an option for profiles, filter, or insn after a filter");
  }
}

void FusionRecord::require_complete() const {
  const auto fail = [&](std::string_view problem) {
    throw InputError(fmt::format("the fusion {} before this line {}", name, problem));
  };
  if (sources.empty()) fail("has no input");
  if (!programs && filters.empty()) fail("has no filter");
  const auto is_unknown = [&](const ChainMember& member) { return member.input >= sources.size(); };
  if (programs && std::ranges::any_of(programs->members, is_unknown)) fail("has a member of an input that it lacks");
}

}  // namespace bpftrim
