#include "elf/object.h"

#include <fmt/core.h>

#include <algorithm>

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

/// Whether the two differ at most in their labels and origins.
bool encode_alike(CodeView compiled, CodeView code) {
  return std::ranges::equal(compiled, code) ||
         (!compiled.empty() && references_by_instruction(compiled) == references_by_instruction(code) &&
          !encoding_problem(code) && encode(compiled) == encode(code));
}

}  // namespace

void read_contents(Object::Contents& contents) {
  contents.image = read_elf(contents.bytes);
  count_slots(contents.image);
  read_type_information(contents);
  contents.maps = read_maps(contents.image, contents.btf);
  find_functions(contents);
  attach_sites(contents);
  pin_what_cannot_move(contents);
  assign_roles(contents);
  lift_functions(contents);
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

const std::vector<Function>& Object::functions() const { return contents_->functions; }

const std::vector<MapDefinition>& Object::maps() const { return contents_->maps.definitions; }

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
