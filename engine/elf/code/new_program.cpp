#include <algorithm>

#include "bpf/encoding.h"
#include "elf/btf/btf_editor.h"
#include "elf/contents.h"

namespace bpftrim {
namespace {

/// Appends a record to the last block of its section, which keeps the section's records sorted.
void append_record(const Object::Contents& contents, ExtTable& table, std::size_t section, const ExtRecord& record) {
  const auto block = std::find_if(table.blocks.rbegin(), table.blocks.rend(),
                                  [&](const ExtBlock& each) { return contents.section_of(each) == section; });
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

  ExtRecord record = model.function_records.front();
  record.offset = static_cast<std::uint32_t>(symbol.value);
  BtfId& type = record.words[BtfExt::kFunctionType];
  type = editor.add_global_function(symbol.name, contents.btf.type(type).target);
  append_record(contents, ext.tables[BtfExt::kFunctions], symbol.section, record);
  if (!model.line_records.empty()) {
    ExtRecord line = model.line_records.front();
    line.offset = record.offset;
    append_record(contents, ext.tables[BtfExt::kLines], symbol.section, line);
  }
  image.sections[image.find_section(".BTF").value()].data = editor.bytes();
  write_btf_ext(ext, image.sections[image.find_section(".BTF.ext").value()]);
}

}  // namespace

Bytes add_program(const Object::Contents& contents, const std::string& name, std::size_t like) {
  ElfImage image = contents.image;
  const std::size_t section = contents.functions.at(like).section_index;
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

}  // namespace bpftrim
