#include "cli/report_parts.h"

namespace bpftrim {
namespace {

std::string place_in_words(const std::string& function, const std::optional<SourceLine>& source) {
  if (!source || source->line == 0) return "in " + function;
  return fmt::format("at {}:{}", std::filesystem::path(source->file).filename().string(), source->line);
}

Json placed_json(const std::string& function, const std::optional<SourceLine>& source) {
  return {{"function", function}, {"source", source ? source_json(*source) : Json()}};
}

}  // namespace

Json input_json(const std::vector<InputPart>& input) {
  return array_of(input, [](const InputPart& part) { return Json{{"name", part.name}, {"value", part.value}}; });
}

std::string input_lines(const std::vector<InputPart>& input) {
  std::string lines;
  for (const InputPart& part : input) lines += printable(fmt::format("  {} = {}", part.name, part.value)) + '\n';
  return lines;
}

Json repair_json(const RepairNote& repair) {
  Json json{{"kind", repair.kind}, {"slots", repair.slots}};
  json.update(placed_json(repair.function, repair.source));
  return json;
}

std::string repairs_in_words(const std::vector<RepairNote>& repairs) {
  Row parts;
  for (const RepairNote& repair : repairs) {
    const std::string part = repair.kind + " " + place_in_words(repair.function, repair.source);
    if (std::ranges::count(parts, part) == 0) parts.push_back(part);
  }
  return fmt::format("{}", fmt::join(parts, ", "));
}

Json unsafe_json(const UnsafeNote& unsafe) {
  Json json{{"fault", unsafe.run.fault}, {"slot", unsafe.run.slot}, {"input", input_json(unsafe.run.input)}};
  json.update(placed_json(unsafe.function, unsafe.source));
  return json;
}

std::string unsafe_in_words(const UnsafeNote& unsafe) {
  return fmt::format("{} it {}, on {}", place_in_words(unsafe.function, unsafe.source), unsafe.run.fault,
                     unsafe.run.input.empty() ? "an input that is all zeros" : "this input:");
}

}  // namespace bpftrim
