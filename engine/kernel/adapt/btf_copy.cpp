#include "kernel/adapt/btf_copy.h"

#include <linux/btf.h>

#include <algorithm>
#include <vector>

#include "elf/file/byte_access.h"
#include "elf/file/section_names.h"

namespace bpftrim {
namespace {

constexpr std::uint32_t kCountMask = 0xffff;

/// `const void`.
constexpr btf_type kFiller{.info = BTF_KIND_CONST << 24};

bool lists_externs(const BtfType& section) { return section.name == ".ksyms" || section.name == ".kconfig"; }

class TypeCopier {
 public:
  TypeCopier(const Source& source, const std::set<std::string>& externs) : source_(source), externs_(externs) {}

  void copy(const BtfType& type, ByteView record, Bytes& out) const {
    const std::size_t start = out.size();
    if (type.kind == BtfKind::DataSection) {
      copy_section(type, record, out);
    } else if (is_unused_extern(type.kind == BtfKind::DeclTag ? source_.btf.type(type.target) : type)) {
      append_value(out, kFiller);
    } else {
      out.insert(out.end(), record.begin(), record.end());
      if (type.kind == BtfKind::Variable && !is_extern(type))
        write_at(out, start + sizeof(btf_type), std::uint32_t{BTF_VAR_STATIC});
    }
  }

 private:
  static bool is_extern(const BtfType& type) {
    return (type.kind == BtfKind::Variable || type.kind == BtfKind::Function) && type.linkage == BTF_VAR_GLOBAL_EXTERN;
  }

  [[nodiscard]] bool is_unused_extern(const BtfType& type) const {
    return is_extern(type) && !externs_.contains(type.name);
  }

  void copy_section(const BtfType& type, ByteView record, Bytes& out) const {
    auto header = read_at<btf_type>(record, 0);
    std::vector<btf_var_secinfo> members;
    for (std::size_t i = 0; i < type.members.size(); ++i) {
      const auto member = read_at<btf_var_secinfo>(record, sizeof header + i * sizeof(btf_var_secinfo));
      if (!is_unused_extern(source_.btf.type(member.type))) members.push_back(member);
    }
    const auto section = source_.image.find_section(type.name);
    if (section && is_data_section(type.name)) {
      header.size = static_cast<std::uint32_t>(size_of(source_.image.sections[*section]));
      place_variables(*section, members);
    } else if (!lists_externs(type)) {
      members.clear();
    }
    header.info = (header.info & ~kCountMask) | members.size();
    append_value(out, members.empty() ? kFiller : header);
    for (const btf_var_secinfo& member : members) append_value(out, member);
  }

  /// The kernel wants them in order, and none empty.
  void place_variables(std::size_t section, std::vector<btf_var_secinfo>& members) const {
    for (btf_var_secinfo& member : members) {
      const ElfSymbol* symbol = source_.symbol(section, source_.btf.type(member.type).name);
      if (symbol != nullptr) member.offset = static_cast<std::uint32_t>(symbol->value);
    }
    const std::uint64_t size = size_of(source_.image.sections[section]);
    std::erase_if(members, [&](const btf_var_secinfo& member) {
      return member.size == 0 || !lies_within(member.offset, member.size, size);
    });
    std::ranges::sort(members, {}, &btf_var_secinfo::offset);
  }

  const Source& source_;
  const std::set<std::string>& externs_;
};

}  // namespace

BtfCopy::BtfCopy(const Source& source, ByteView section, const std::set<std::string>& externs) {
  const auto header = read_at<btf_header>(section, 0);
  const ByteView strings = slice(section, std::uint64_t{header.hdr_len} + header.str_off, header.str_len, ".BTF");
  strings_.assign(strings.begin(), strings.end());

  const TypeCopier copier(source, externs);
  const std::vector<BtfType>& types = source.btf.types();
  const std::uint64_t end_of_types = std::uint64_t{header.hdr_len} + header.type_off + header.type_len;
  for (std::size_t id = 1; id < types.size(); ++id) {
    const std::uint64_t end = id + 1 < types.size() ? types[id + 1].file_offset : end_of_types;
    copier.copy(types[id], slice(section, types[id].file_offset, end - types[id].file_offset, ".BTF"), types_);
  }
}

std::uint32_t BtfCopy::add_string(std::string_view text) {
  const auto offset = static_cast<std::uint32_t>(strings_.size());
  strings_.insert(strings_.end(), text.begin(), text.end());
  strings_.push_back(0);
  return offset;
}

Bytes BtfCopy::bytes() const {
  const auto types_size = static_cast<std::uint32_t>(types_.size());
  Bytes section;
  append_value(section, btf_header{.magic = BTF_MAGIC,
                                   .version = BTF_VERSION,
                                   .hdr_len = sizeof(btf_header),
                                   .type_len = types_size,
                                   .str_off = types_size,
                                   .str_len = static_cast<std::uint32_t>(strings_.size())});
  section.insert(section.end(), types_.begin(), types_.end());
  section.insert(section.end(), strings_.begin(), strings_.end());
  return section;
}

}  // namespace bpftrim
