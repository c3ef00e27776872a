#include "proof/splice/spelling.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <charconv>

#include "support/error.h"
#include "support/scanner.h"
#include "support/text.h"

namespace bpftrim {
namespace {

constexpr auto kHookNames =
    std::to_array<std::string_view>({"xdp", "tc", "tcx", "cgroup", "tracepoint", "lsm", "lsm-void"});

std::optional<std::uint32_t> slot_index(std::string_view text) {
  const bool is_hex = text.starts_with("0x");
  if (is_hex) text.remove_prefix(2);
  std::uint32_t index = 0;
  const auto [end, error] = std::from_chars(text.begin(), text.end(), index, is_hex ? 16 : 10);
  return error == std::errc{} && end == text.end() ? std::optional(index) : std::nullopt;
}

/// What stands before and after the first separator. Without one, nothing stands after.
std::pair<std::string_view, std::optional<std::string_view>> halves(std::string_view text, char separator) {
  const std::size_t at = text.find(separator);
  if (at == std::string_view::npos) return {text, std::nullopt};
  return {text.substr(0, at), text.substr(at + 1)};
}

}  // namespace

std::optional<Fusion> parse_fusion_kind(std::string_view text) {
  if (text == "seccomp") return std::nullopt;
  if (text != "tail-calls" && text != "chain")
    throw InputError(fmt::format(R"(expected tail-calls, chain or seccomp, not "{}")", text));
  return Fusion{.kind = text == "chain" ? FusionKind::Chain : FusionKind::TailCalls};
}

std::string_view kind_of(const std::optional<Fusion>& fusion) {
  if (!fusion) return "seccomp";
  return fusion->kind == FusionKind::Chain ? "chain" : "tail-calls";
}

bool is_file_name(std::string_view text) {
  return !text.empty() && text != "." && text != ".." && text.find('/') == std::string_view::npos &&
         trim(printable(text)) == text;
}

ChainHook parse_chain_hook(std::string_view text) {
  const auto* found = std::ranges::find(kHookNames, text);
  if (found == kHookNames.end())
    throw InputError(fmt::format(R"(expected one of {}, not "{}")", fmt::join(kHookNames, ", "), text));
  return static_cast<ChainHook>(found - kHookNames.begin());
}

std::string_view name_of(ChainHook hook) { return kHookNames.at(static_cast<std::size_t>(hook)); }

FilledSlot parse_filled_slot(std::string_view text) {
  const auto [slot, program] = halves(text, '=');
  const auto [map, digits] = halves(slot, ':');
  const auto index = slot_index(digits.value_or(""));
  if (map.empty() || !index || program.value_or("").empty())
    throw InputError(fmt::format(R"(expected MAP:INDEX=PROGRAM, such as jumps:3=handle_ipv4, not "{}")", text));
  return {std::string(map), *index, std::string(*program)};
}

ReplaceableSlots parse_replaceable_slots(std::string_view text) {
  const auto [map, range] = halves(text, ':');
  if (!map.empty() && !range) return {std::string(map)};
  const auto [from, to] = halves(range.value_or(""), '-');
  const auto first = slot_index(from);
  const auto last = slot_index(to.value_or(from));
  if (map.empty() || !first || !last || *first > *last)
    throw InputError(fmt::format(R"(expected MAP, MAP:INDEX or MAP:FIRST-LAST, not "{}")", text));
  return {std::string(map), *first, *last};
}

std::string spelled(const ReplaceableSlots& slots) {
  if (slots.first == 0 && slots.last == UINT32_MAX) return slots.map;
  if (slots.first == slots.last) return fmt::format("{}:{}", slots.map, slots.first);
  return fmt::format("{}:{}-{}", slots.map, slots.first, slots.last);
}

}  // namespace bpftrim
