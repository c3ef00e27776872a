#include <fmt/core.h>

#include <array>
#include <charconv>
#include <limits>

#include "formats/rewrites/records.h"
#include "support/error.h"
#include "support/input_limits.h"

namespace bpftrim {
namespace {

constexpr std::int64_t kMaxWord = std::numeric_limits<std::uint32_t>::max();

constexpr auto kSnapshotSwitches = std::to_array<std::pair<std::string_view, bool Snapshot::*>>({
    {"frozen", &Snapshot::is_frozen},
    {"vouched", &Snapshot::is_vouched},
    {"differs-by-cpu", &Snapshot::differs_by_cpu},
});

const std::string& one_word(const std::string& name) {
  if (exact(name).empty() || name.find(' ') != std::string::npos)
    throw InputError(fmt::format(R"("{}": a rewrite file holds only names without blanks)", name));
  return name;
}

std::string site_text(const SiteId& site) {
  return fmt::format("{} {}{}", one_word(site.function), site.slot, site.map.empty() ? "" : ' ' + one_word(site.map));
}

std::string snapshot_text(const Snapshot& snapshot) {
  std::string text = fmt::format("  map {}\n", one_word(snapshot.map));
  for (const auto& [keyword, field] : kSnapshotSwitches) {
    if (snapshot.*field) text += fmt::format("    {}\n", keyword);
  }
  if (snapshot.slack != 0) text += fmt::format("    slack {}\n", snapshot.slack);
  for (const auto& [key, value] : snapshot.entries)
    text += fmt::format("    entry {} = {}\n", hex_words(key), hex_words(value));
  return text;
}

/// Up to a "=", or the end of the line.
Bytes parse_hex_words(Scanner& in) {
  Bytes bytes;
  while (!in.done() && !Scanner(in).accept("=")) {
    const std::string_view word = in.word();
    for (std::size_t at = 0; at < word.size(); at += 2) {
      const char* pair = &word[at];
      if (at + 1 == word.size() || std::from_chars(pair, pair + 2, bytes.emplace_back(), 16).ptr != pair + 2)
        in.fail("pairs of hex digits");
    }
  }
  if (bytes.empty()) in.fail("pairs of hex digits");
  return bytes;
}

SiteId parse_site(Scanner& in) {
  std::string function(in.word());
  const auto slot = static_cast<std::uint32_t>(in.number_between(0, kMaxWord));
  return {std::move(function), slot, std::string(in.done() ? "" : in.word())};
}

/// Returns whether the line is one of those that follow "map".
bool read_snapshot_line(Snapshot& snapshot, std::string_view keyword, Scanner& in) {
  for (const auto& [name, field] : kSnapshotSwitches) {
    if (name != keyword) continue;
    snapshot.*field = true;
    return true;
  }
  if (keyword == "slack") {
    snapshot.slack = in.number_between(0, kMaxWord);
    return true;
  }
  if (keyword != "entry") return false;
  Bytes key = parse_hex_words(in);
  in.expect("=");
  if (!snapshot.entries.emplace(std::move(key), parse_hex_words(in)).second) in.fail("each key once");
  return true;
}

void read_content_line(Specialization& specialization, std::string_view keyword, Scanner& in) {
  std::vector<Snapshot>& snapshots = specialization.snapshots;
  std::map<SiteId, KeyCounts>& traffic = specialization.traffic;
  if (keyword == "set") {
    std::string variable(in.word());
    in.expect("=");
    if (!specialization.constants.emplace(std::move(variable), parse_hex_words(in)).second)
      in.fail("each variable once");
  } else if (keyword == "exclude") {
    specialization.excluded.emplace(in.word());
  } else if (keyword == "resizable-map") {
    specialization.resizable_maps.emplace(in.word());
  } else if (keyword == "edition") {
    specialization.is_first_edition = in.number_between(1, 2) == 1;
  } else if (keyword == "plain") {
    specialization.plain_sites.insert(parse_site(in));
  } else if (keyword == "map") {
    snapshots.push_back({.map = std::string(in.word())});
    input_limit::kMaps.require(snapshots.size());
  } else if (keyword == "traffic") {
    // The "seen" lines that follow are those of the greatest site.
    const auto [site, is_new] = traffic.try_emplace(parse_site(in));
    if (!is_new || std::next(site) != traffic.end()) in.fail("each site once, and in order");
  } else if (keyword == "seen" && !traffic.empty()) {
    Bytes key = parse_hex_words(in);
    in.expect("=");
    if (!traffic.rbegin()->second.emplace(std::move(key), in.number_between(0, kMaxWord)).second)
      in.fail("each key once");
  } else if (snapshots.empty() || !read_snapshot_line(snapshots.back(), keyword, in)) {
    in.fail(
        "declared, from, result, fuse, edition, set, exclude, resizable-map, plain, map, traffic, or a line that "
        "belongs after map or traffic");
  }
}

}  // namespace

std::string hex_words(ByteView bytes) {
  std::string text;
  for (std::size_t i = 0; i < bytes.size(); ++i)
    text += fmt::format("{}{:02x}", i > 0 && i % 4 == 0 ? " " : "", bytes[i]);
  return text;
}

std::string SpecializationRecord::text() const {
  std::string text = fmt::format("\nspecialization {}\n{}{}  result {}\n", exact(name),
                                 is_declared ? "  declared\n" : "", source.text(), result);
  if (!specialization.is_first_edition) text += "  edition 2\n";
  if (fusion) text += fusion_options_text(*fusion, "  fuse ");
  for (const auto& [variable, value] : specialization.constants)
    text += fmt::format("  set {} = {}\n", one_word(variable), hex_words(value));
  for (const std::string& function : specialization.excluded) text += fmt::format("  exclude {}\n", one_word(function));
  for (const std::string& map : specialization.resizable_maps)
    text += fmt::format("  resizable-map {}\n", one_word(map));
  for (const SiteId& site : specialization.plain_sites) text += fmt::format("  plain {}\n", site_text(site));
  for (const Snapshot& snapshot : specialization.snapshots) text += snapshot_text(snapshot);
  for (const auto& [site, counts] : specialization.traffic) {
    text += fmt::format("  traffic {}\n", site_text(site));
    for (const auto& [key, count] : counts) text += fmt::format("    seen {} = {}\n", hex_words(key), count);
  }
  return text;
}

void SpecializationRecord::read_line(std::string_view keyword, Scanner& in) {
  if (keyword == "specialization") {
    name = parse_result_name(in);
    // This is what a record means that has no line "edition".
    specialization.is_first_edition = true;
  } else if (keyword == "declared") {
    is_declared = true;
  } else if (keyword == "from") {
    if (!source.path.empty()) in.fail("one input");
    source = RecordedSource::parse(in);
  } else if (keyword == "result") {
    result = parse_digest(in);
  } else if (keyword == "fuse") {
    if (!fusion) fusion = {.clears_spills = false};
    read_fusion_option(*fusion, in.word(), in);
  } else {
    read_content_line(specialization, keyword, in);
  }
}

void SpecializationRecord::require_complete() const {
  if (source.path.empty() || result.empty())
    throw InputError(fmt::format("the specialization {} before this line lacks its input or its result", name));
}

}  // namespace bpftrim
