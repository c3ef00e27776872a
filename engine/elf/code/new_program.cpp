#include "elf/code/new_program.h"

#include <linux/bpf.h>

#include <algorithm>

#include "bpf/encoding.h"
#include "elf/btf/btf_editor.h"
#include "elf/contents.h"
#include "elf/file/byte_access.h"
#include "elf/file/slot.h"

namespace bpftrim {
namespace {

/// Appends a record to the last block of its section, which keeps the section's records sorted.
void append_record(const Object::Contents& contents, BtfEditor& editor, ExtTable& table, const std::string& section,
                   const ExtRecord& record) {
  auto block = std::find_if(table.blocks.rbegin(), table.blocks.rend(),
                            [&](const ExtBlock& each) { return contents.btf.string_at(each.section_name) == section; });
  if (block == table.blocks.rend()) {
    table.blocks.push_back({editor.add_string(section)});
    block = table.blocks.rbegin();
  }
  // A compiler can leave a record just past the last instruction, where the new program now starts.
  std::erase_if(block->records, [&](const ExtRecord& other) { return other.offset == record.offset; });
  block->records.push_back(record);
}

void describe_in_btf(const Object::Contents& contents, ElfImage& image, std::size_t like) {
  const Attachments& model = contents.attachments[like];
  if (model.function_records.empty()) return;
  const ElfSymbol& symbol = image.symbols.back();
  BtfExt ext = contents.ext;
  BtfEditor editor(contents.btf);

  const std::string& section = image.sections[symbol.section].name;
  const bool is_elsewhere = symbol.section != contents.functions[like].section_index;

  ExtRecord record = model.function_records.front();
  if (is_elsewhere) record.relocation.reset();
  record.offset = static_cast<std::uint32_t>(symbol.value);
  BtfId& type = record.words[BtfExt::kFunctionType];
  type = editor.add_global_function(symbol.name, contents.btf.type(type).target);
  append_record(contents, editor, ext.tables[BtfExt::kFunctions], section, record);
  if (!model.line_records.empty()) {
    ExtRecord line = model.line_records.front();
    line.offset = record.offset;
    if (is_elsewhere) line.relocation.reset();
    append_record(contents, editor, ext.tables[BtfExt::kLines], section, line);
  }
  image.sections[image.find_section(".BTF").value()].data = editor.bytes();
  write_btf_ext(ext, image.sections[image.find_section(".BTF.ext").value()]);
}

Bytes add_function(const Object::Contents& contents, ElfImage image, std::size_t section, const std::string& name,
                   std::size_t like) {
  Bytes& code = image.sections[section].data;
  const Bytes body = encode(Code{make_alu(Alu::Mov, 8, 0, imm_operand(0)), make_exit()});
  image.symbols.push_back({.name = name,
                           .value = code.size(),
                           .size = body.size(),
                           .type = STT_FUNC,
                           .binding = STB_GLOBAL,
                           .section = static_cast<std::uint16_t>(section)});
  code.insert(code.end(), body.begin(), body.end());
  describe_in_btf(contents, image, like);
  return write_elf(image);
}

std::size_t index_of(const Object& object, const std::string& function) {
  return std::ranges::find(object.functions(), function, &Function::name) - object.functions().begin();
}

Bytes add_subprogram(const Object& object, const std::string& name, std::size_t like) {
  ElfImage image = object.image();
  if (!image.find_section(".text"))
    image.sections.push_back(
        {.name = ".text", .type = SHT_PROGBITS, .flags = SHF_ALLOC | SHF_EXECINSTR, .alignment = kSlotSize});
  const std::size_t text = image.find_section(".text").value();
  return add_function(object.contents(), std::move(image), text, name, like);
}

}  // namespace

Bytes add_program(const Object::Contents& contents, const std::string& name, std::size_t like) {
  return add_function(contents, contents.image, contents.functions.at(like).section_index, name, like);
}

Bytes with_called_copy(const Object& object, const std::string& program, const std::string& callee,
                       const std::string& caller) {
  Object grown = Object::parse(add_subprogram(object, callee, index_of(object, program)), program);
  const std::size_t source = index_of(grown, program);
  const Code& code = grown.function(source).code;
  grown = Object::parse(grown.with_mixed_code({{index_of(grown, callee), {code, std::vector(code.size(), source)}}}),
                        program);
  grown = Object::parse(grown.with_new_program(caller, index_of(grown, program)), program);

  ElfImage image = grown.image();
  const Function& stub = grown.function(index_of(grown, caller));
  ElfSection& section = image.sections[stub.section_index];
  write_at(section.data, stub.offset, RawSlot{.opcode = BPF_JMP | BPF_CALL, .regs = BPF_PSEUDO_CALL << 4, .imm = -1});
  const auto symbol =
      static_cast<std::uint32_t>(std::ranges::find(image.symbols, callee, &ElfSymbol::name) - image.symbols.begin());
  section.relocations.push_back({.offset = stub.offset, .symbol = symbol, .type = relocation_type::kCall});
  return write_elf(image);
}

}  // namespace bpftrim
