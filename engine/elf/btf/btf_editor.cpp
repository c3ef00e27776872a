#include "elf/btf/btf_editor.h"

#include <linux/btf.h>

#include "elf/file/byte_access.h"

namespace bpftrim {
namespace {

constexpr std::uint32_t info_word(BtfKind kind, std::size_t count) {
  return static_cast<std::uint32_t>(kind) << 24 | count;
}

}  // namespace

BtfEditor::BtfEditor(const Btf& original)
    : original_(original), strings_(original.strings_), next_id_(original.types().size()) {
  if (!strings_.ends_with('\0')) strings_ += '\0';
}

ByteView BtfEditor::record(BtfId type) const {
  if (const auto found = edited_.find(type); found != edited_.end()) return found->second;
  const std::size_t start = original_.type(type).file_offset;
  const bool is_last = type + 1 == original_.types().size();
  const ByteView rest = ByteView(original_.records_).subspan(start);
  return is_last ? rest : rest.first(original_.type(type + 1).file_offset - start);
}

Bytes& BtfEditor::editable(BtfId type) {
  const ByteView now = record(type);
  return edited_.try_emplace(type, now.begin(), now.end()).first->second;
}

std::uint32_t BtfEditor::add_string(const std::string& text) {
  if (text.empty()) return 0;
  if (const std::size_t at = strings_.find('\0' + text + '\0'); at != std::string::npos) return at + 1;
  strings_ += text + '\0';
  return strings_.size() - text.size() - 1;
}

void BtfEditor::rename(BtfId type, const std::string& name) {
  write_at(editable(type), offsetof(btf_type, name_off), add_string(name));
}

void BtfEditor::erase(BtfId type) { append_value(edited_[type] = {}, btf_type{.info = info_word(BtfKind::Const, 0)}); }

void BtfEditor::make_static(BtfId variable) { write_at(editable(variable), sizeof(btf_type), btf_var{BTF_VAR_STATIC}); }

std::vector<BtfEditor::Variable> BtfEditor::variables(BtfId section) const {
  std::vector<Variable> found;
  for (ByteReader in(record(section).subspan(sizeof(btf_type)), ".BTF"); !in.done();)
    found.push_back(in.next<Variable>());
  return found;
}

void BtfEditor::set_variables(BtfId section, std::uint32_t size, const std::vector<Variable>& variables) {
  if (variables.size() > BTF_MAX_VLEN) throw InputError("a section has more variables than .BTF can list");
  auto header = read_at<btf_type>(record(section), 0);
  header.info = info_word(BtfKind::DataSection, variables.size());
  header.size = size;
  Bytes& bytes = edited_[section] = {};
  append_value(bytes, header);
  for (const Variable& variable : variables) append_value(bytes, variable);
}

BtfId BtfEditor::add(BtfKind kind, const std::string& name, std::uint32_t size_or_type,
                     const std::vector<std::uint32_t>& words, std::uint32_t count) {
  Bytes& bytes = edited_[next_id_];
  append_value(bytes, btf_type{.name_off = add_string(name), .info = info_word(kind, count), .size = size_or_type});
  for (const std::uint32_t word : words) append_value(bytes, word);
  return next_id_++;
}

BtfId BtfEditor::add_global_function(const std::string& name, BtfId prototype) {
  return add(BtfKind::Function, name, prototype, {}, BTF_FUNC_GLOBAL);
}

void BtfEditor::add_section(const std::string& name, const std::string& variable, std::uint32_t size) {
  BtfId type = add(BtfKind::Int, "unsigned int", 4, {32});
  if (size != 4) type = add(BtfKind::Array, "", 0, {add(BtfKind::Int, "unsigned char", 1, {8}), type, size});
  const BtfId id = add(BtfKind::Variable, variable, type, {BTF_VAR_GLOBAL_ALLOCATED});
  add(BtfKind::DataSection, name, size, {id, 0, size}, 1);
}

BtfId BtfEditor::add_map_variable(const std::string& name,
                                  const std::vector<std::pair<std::string, std::uint32_t>>& fields) {
  const BtfId number = add(BtfKind::Int, "int", 4, {BTF_INT_SIGNED << 24 | 32});
  std::vector<std::uint32_t> members;
  std::uint32_t size = 0;
  for (const auto& [field, value] : fields) {
    const BtfId pointer = add(BtfKind::Pointer, "", add(BtfKind::Array, "", 0, {number, number, value}));
    members.insert(members.end(), {add_string(field), pointer, 8 * size});
    size += sizeof(std::uint64_t);
  }
  return add(BtfKind::Variable, name, add(BtfKind::Struct, "", size, members, fields.size()),
             {BTF_VAR_GLOBAL_ALLOCATED});
}

void BtfEditor::add_data_section(const std::string& name, const Variable& variable) {
  add(BtfKind::DataSection, name, 0, {variable.type, variable.offset, variable.size}, 1);
}

BtfId BtfEditor::add_extern_cast(const std::string& name) {
  const BtfId result = add(BtfKind::Pointer, "", 0);
  const std::vector<std::uint32_t> parameters{add_string("obj"), add(BtfKind::Pointer, "", add(BtfKind::Const, "", 0)),
                                              add_string("btf_id"), add(BtfKind::Int, "unsigned int", 4, {32})};
  return add(BtfKind::Function, name, add(BtfKind::Prototype, "", result, parameters, 2), {}, BTF_FUNC_EXTERN);
}

BtfId BtfEditor::add_empty_struct(const std::string& name) { return add(BtfKind::Struct, name, 0); }

BtfId BtfEditor::add_enum(const std::string& name, const std::string& enumerator, std::uint32_t value) {
  return add(BtfKind::Enum, name, sizeof value, {add_string(enumerator), value}, 1);
}

Bytes BtfEditor::bytes() const {
  Bytes section(sizeof(btf_header));
  for (BtfId id = 1; id < next_id_; ++id) {
    const ByteView type = record(id);
    section.insert(section.end(), type.begin(), type.end());
  }
  const auto types_size = static_cast<std::uint32_t>(section.size() - sizeof(btf_header));
  section.insert(section.end(), strings_.begin(), strings_.end());
  write_at(section, 0,
           btf_header{.magic = BTF_MAGIC,
                      .version = BTF_VERSION,
                      .hdr_len = sizeof(btf_header),
                      .type_len = types_size,
                      .str_off = types_size,
                      .str_len = static_cast<std::uint32_t>(strings_.size())});
  return section;
}

}  // namespace bpftrim
