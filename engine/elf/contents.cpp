#include "elf/contents.h"

#include <algorithm>
#include <utility>

#include "bpf/encoding.h"

namespace bpftrim {

std::optional<std::size_t> Object::Contents::function_at(std::size_t section, std::uint64_t offset) const {
  const auto place = [](const Function& function) { return std::pair(function.section_index, function.offset); };
  const auto after = std::ranges::upper_bound(functions, std::pair(section, offset), {}, place);
  if (after == functions.begin()) return std::nullopt;
  const Function& function = *std::prev(after);
  if (function.section_index != section || offset - function.offset >= size_in_bytes(function)) return std::nullopt;
  return after - functions.begin() - 1;
}

std::optional<std::size_t> Object::Contents::function_starting_at(std::size_t section, std::uint64_t offset) const {
  const auto found = function_at(section, offset);
  return found && functions[*found].offset == offset ? found : std::nullopt;
}

ByteView Object::Contents::bytes_of(const Function& function) const {
  return ByteView(image.sections[function.section_index].data).subspan(function.offset, size_in_bytes(function));
}

std::optional<std::size_t> Object::Contents::section_of(const ExtBlock& block) const {
  const std::string_view name = btf.string_at(block.section_name);
  const auto found = std::ranges::find_if(
      image.sections, [&](const ElfSection& section) { return section.is_code() && section.name == name; });
  if (found == image.sections.end()) return std::nullopt;
  return found - image.sections.begin();
}

bool Object::Contents::is_in_code(const ElfSymbol& symbol) const {
  return symbol.in_section() && image.sections[symbol.section].is_code();
}

const ExtRecord* Object::Contents::line_record(std::size_t function, std::uint32_t slot) const {
  const std::vector<ExtRecord>& records = attachments.at(function).line_records;
  const std::uint64_t offset = functions[function].offset + slot * kSlotSize;
  const auto after = std::ranges::upper_bound(records, offset, {}, &ExtRecord::offset);
  return after == records.begin() ? nullptr : &*std::prev(after);
}

void Object::Contents::leave_alone(std::size_t function, const std::string& reason) {
  if (!functions[function].untouchable) functions[function].untouchable = reason;
}

void Object::Contents::pin_section(std::size_t section, const std::string& reason) {
  if (!pinned_sections.insert(section).second) return;
  for (std::size_t index = 0; index < functions.size(); ++index) {
    if (functions[index].section_index == section) leave_alone(index, reason);
  }
}

void Object::Contents::pin_all(const std::string& reason) {
  if (std::exchange(is_all_pinned, true)) return;
  for (std::size_t index = 0; index < functions.size(); ++index) leave_alone(index, reason);
}

}  // namespace bpftrim
