#include "elf/object.h"

#include <fmt/format.h>
#include <fnmatch.h>

#include <algorithm>
#include <utility>

#include "bpf/encoding.h"
#include "elf/contents.h"
#include "elf/names.h"
#include "support/error.h"
#include "support/input_limits.h"

namespace bpftrim {
namespace {

/// The low bits of a line record's last word are the column.
constexpr int kColumnBits = 10;

void read_type_information(Object::Contents& contents) {
  const ElfImage& image = contents.image;
  const auto btf = image.find_section(".BTF");
  const auto ext = image.find_section(".BTF.ext");
  if (btf) contents.btf = Btf(image.sections[*btf].data);
  if (!ext) return;
  if (btf) {
    contents.ext = read_btf_ext(image.sections[*ext]);
  } else {
    // Stripping can leave it behind. Loaders then ignore it, and without the strings of `.BTF` it cannot be read.
    contents.image.remove_section(*ext);
  }
}

void count_slots(const ElfImage& image) {
  LimitedSum slots(input_limit::kSlots);
  for (const ElfSection& section : image.sections) slots.add(section.is_code() ? section.data.size() / kSlotSize : 0);
}

std::vector<RefId> references_by_instruction(CodeView code) {
  std::vector<RefId> refs;
  for (const Insn& insn : code) {
    if (insn.op != Op::Label) refs.push_back(insn.ref);
  }
  return refs;
}

void read_contents(Object::Contents& contents) {
  contents.image = read_elf(contents.bytes);
  count_slots(contents.image);
  read_type_information(contents);
  find_functions(contents);
  attach_sites(contents);
  pin_what_cannot_move(contents);
  assign_roles(contents);
  read_maps(contents);
  lift_functions(contents);
}

}  // namespace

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

bool matches_pattern(const Function& function, const std::string& pattern) {
  const auto matches = [&](const std::string& text) { return ::fnmatch(pattern.c_str(), text.c_str(), 0) == 0; };
  return matches(function.name) || matches(function.section);
}

Object Object::parse(Bytes bytes, const std::string& name) {
  auto contents = std::make_shared<Contents>();
  contents->bytes = std::move(bytes);
  try {
    read_contents(*contents);
  } catch (const InputError& error) {
    throw InputError(fmt::format("{}: {}", name, in_ascii(error.what())));
  }
  return Object(std::move(contents));
}

const Bytes& Object::bytes() const { return contents_->bytes; }

const ElfImage& Object::image() const { return contents_->image; }

const Btf& Object::btf() const { return contents_->btf; }

const BtfExt& Object::ext() const { return contents_->ext; }

std::vector<ExtRecord> Object::ext_records(std::size_t table, std::size_t index) const {
  const Function& owner = function(index);
  std::vector<ExtRecord> found;
  for (const ExtBlock& block : ext().tables.at(table).blocks) {
    if (btf().string_at(block.section_name) != owner.section) continue;
    for (const ExtRecord& record : block.records) {
      if (record.offset < owner.offset || record.offset - owner.offset >= size_in_bytes(owner)) continue;
      found.push_back({.offset = static_cast<std::uint32_t>(record.offset - owner.offset), .words = record.words});
    }
  }
  return found;
}

const std::vector<Function>& Object::functions() const { return contents_->functions; }

std::optional<std::size_t> Object::function_starting_at(std::size_t section, std::uint64_t offset) const {
  return contents_->function_starting_at(section, offset);
}

const std::vector<MapDefinition>& Object::maps() const { return contents_->maps; }

std::optional<std::size_t> Object::map_at(std::size_t section, std::uint64_t offset) const {
  const auto found = contents_->maps_by_place.find({section, offset});
  return found == contents_->maps_by_place.end() ? std::nullopt : std::optional(found->second);
}

const std::vector<MapDefinition>& Object::data_maps() const { return contents_->data_maps; }

const MapDefinition& Object::map_named(const std::string& name) const {
  std::set<std::string_view> names;
  for (const auto* list : {&data_maps(), &maps()}) {
    for (const MapDefinition& map : *list) {
      if (map.name == name) return map;
      names.insert(map.name);
    }
  }
  if (names.empty()) names.insert("none");
  throw InputError(fmt::format("the object has no map {}; it has {}", name, fmt::join(names, ", ")));
}

std::optional<SourceLine> Object::source_line(std::size_t function, std::uint32_t origin) const {
  const ExtRecord* record = contents_->line_record(function, origin);
  if (record == nullptr) return std::nullopt;
  return SourceLine{.file = std::string(contents_->btf.string_at(record->words[BtfExt::kLineFile])),
                    .line = record->words[BtfExt::kLineAndColumn] >> kColumnBits,
                    .text = std::string(contents_->btf.string_at(record->words[BtfExt::kLineText]))};
}

std::optional<std::size_t> Object::callee_at(std::size_t function, std::uint32_t origin) const {
  const std::map<std::uint32_t, Site>& sites = contents_->attachments.at(function).sites;
  const auto site = sites.find(origin);
  return site == sites.end() ? std::nullopt : site->second.callee;
}

bool encode_alike(CodeView compiled, CodeView code) {
  return std::ranges::equal(compiled, code) ||
         (!compiled.empty() && references_by_instruction(compiled) == references_by_instruction(code) &&
          !encoding_problem(code) && encode(compiled) == encode(code));
}

Bytes Object::with_code(const std::map<std::size_t, Code>& bodies) const {
  std::map<std::size_t, MixedCode> changed;
  for (const auto& [index, code] : bodies) {
    if (!encode_alike(functions().at(index).code, code)) changed[index] = {code, std::vector(code.size(), index)};
  }
  return with_mixed_code(changed);
}

Bytes Object::with_mixed_code(const std::map<std::size_t, MixedCode>& bodies,
                              const std::set<std::size_t>& dropped) const {
  return bodies.empty() && dropped.empty() ? bytes() : rewrite_object(*contents_, bodies, dropped);
}

Bytes Object::with_new_program(const std::string& name, std::size_t like) const {
  return add_program(*contents_, name, like);
}

}  // namespace bpftrim
