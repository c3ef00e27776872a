#pragma once

#include <fmt/format.h>

#include <nlohmann/json.hpp>

#include "cli/reports.h"
#include "driver/check/measure/outcome.h"
#include "support/text.h"

namespace bpftrim {

// What the JSON of all commands has in common.

using Json = nlohmann::ordered_json;

template <class Item, class Convert>
Json array_of(const std::vector<Item>& items, Convert convert) {
  Json array = Json::array();
  for (const Item& item : items) array.push_back(convert(item));
  return array;
}

template <class File>
int total(const std::vector<File>& files, int File::* figure) {
  int sum = 0;
  for (const File& file : files) sum += file.*figure;
  return sum;
}

inline std::string document(std::string_view command, const Json& body) {
  Json json{{"format", "bpftrim-report"}, {"version", 1}, {"command", command}, {"engine", BPFTRIM_VERSION}};
  json.update(body);
  return json.dump(2, ' ', false, Json::error_handler_t::replace) + '\n';
}

Json input_json(const std::vector<InputPart>& input);
Json repair_json(const RepairNote& repair);
Json unsafe_json(const UnsafeNote& unsafe);
Json timing_json(const BenchResult& result);
/// The report of `optimize` without its heading, which `fuse` and `specialize` add to.
Json optimize_fields(const OptimizeReport& report);
/// The same for `fuse seccomp`.
Json seccomp_fields(const FusionJob& job);
/// Without its assumptions.
Json fusion_json(const Fusion& fusion, const FusionReport& fused);

inline Json text_or_null(const std::string& text) { return text.empty() ? Json() : Json(text); }

template <class Value>
Json or_null(const std::optional<Value>& value) {
  return value ? Json(*value) : Json();
}

inline Json source_json(const SourceLine& source) {
  return {{"file", source.file}, {"line", source.line}, {"text", source.text}};
}

template <class File>
Json change_json(const File& file) {
  return {{"input", file.input},
          {"output", file.output},
          {"slots_before", file.slots_before},
          {"slots_after", file.slots_after}};
}

template <class File>
Json slot_totals(const std::vector<File>& files) {
  return {{"slots_before", total(files, &File::slots_before)}, {"slots_after", total(files, &File::slots_after)}};
}

inline Json kernel_json(const KernelName& kernel) {
  return {{"name", kernel.name},
          {"release", kernel.release},
          {"processor", kernel.processor},
          {"emulated", kernel.processor == kEmulatedProcessor}};
}

inline Json skipped_json(const SkippedFunction& function) {
  return {{"name", function.name}, {"reason", function.reason}};
}

inline Json verdict_json(const LoadResult& verdict) {
  Json json{{"loaded", verdict.loaded},
            {"outcome", name_of(outcome_of(verdict))},
            {"verified_instructions", verdict.verified_instructions},
            {"jit_bytes", verdict.jit_bytes}};
  if (!verdict.loaded) json.update({{"reason", verdict.reason}, {"log", verdict.log}});
  if (verdict.is_undecided) json["undecided"] = true;
  return json;
}

// What their tables have in common.

using Row = std::vector<std::string>;

inline std::string verified(const LoadResult& verdict) {
  if (verdict.is_undecided) return "undecided";
  return verdict.loaded ? std::to_string(verdict.verified_instructions) : std::string(name_of(outcome_of(verdict)));
}

inline std::string note(const std::string& file, const std::string& function, const std::string& text) {
  return printable(fmt::format("{}: {}: {}", file, function, text)) + '\n';
}

inline std::string paragraphs(const Table& table, const std::string& notes, const std::string& summary) {
  if (table.has_only_headings()) return notes + summary;
  return fmt::format("{}\n{}{}{}", table.text(), notes, notes.empty() ? "" : "\n", summary);
}

/// "1 slot", "2 slots"
inline std::string counted(std::size_t count, std::string_view noun) {
  return fmt::format("{} {}{}", count, noun, count == 1 ? "" : "s");
}

inline std::string assumed(const std::vector<std::string>& sentences) {
  return fmt::format("Assumed:\n  {}\n", fmt::join(sentences, "\n  "));
}

/// One indented line for each part.
std::string input_lines(const std::vector<InputPart>& input);
/// "bound at a.c:12, split at a.c:30"
std::string repairs_in_words(const std::vector<RepairNote>& repairs);
/// "at a.c:12 it goes through a null pointer, on this input:"
std::string unsafe_in_words(const UnsafeNote& unsafe);

/// "faster", "slower", "no measurable change", "estimate" or "unknown".
std::string_view verdict_of(const BenchResult& result);
/// Such as "42 -> 27.5". Empty unless both versions were counted.
std::string change_in_calls(const BenchResult& result);
std::string fusion_table(const FusionReport& fused, const Row& assumptions);
std::string seccomp_table(const FusionJob& job);

}  // namespace bpftrim
