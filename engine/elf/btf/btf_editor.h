#pragma once

#include <map>
#include <string>

#include "elf/btf/btf.h"

namespace bpftrim {

/// Makes a changed copy of a `.BTF` section. Types keep their numbers, and strings their offsets.
///
/// libbpf can only append types. It cannot rename or drop one, nor change the variables of any section but the last.
class BtfEditor {
 public:
  /// An entry of a data section.
  struct Variable {
    BtfId type = 0;
    std::uint32_t offset = 0;
    std::uint32_t size = 0;
  };

  /// `original` must outlive the editor, and does not show the changes.
  explicit BtfEditor(const Btf& original);

  /// Returns its offset, which is that of an equal string if there is one.
  std::uint32_t add_string(const std::string& text);
  void rename(BtfId type, const std::string& name);
  /// Puts `const void`, which says nothing, in the place of a type.
  void erase(BtfId type);
  void make_static(BtfId variable);
  [[nodiscard]] std::vector<Variable> variables(BtfId section) const;
  void set_variables(BtfId section, std::uint32_t size, const std::vector<Variable>& variables);

  BtfId add_global_function(const std::string& name, BtfId prototype);
  /// A section of globals with one variable: a number if it has 4 bytes, and else an array of bytes.
  void add_section(const std::string& name, const std::string& variable, std::uint32_t size);
  /// A variable whose fields are as `__uint(name, number)` declares them. No section lists it yet.
  BtfId add_map_variable(const std::string& name, const std::vector<std::pair<std::string, std::uint32_t>>& fields);
  /// A data section without a size, as those are that list externs.
  void add_data_section(const std::string& name, const Variable& variable);
  /// `extern void* name(const void* obj, unsigned int btf_id)`. No section lists it yet.
  BtfId add_extern_cast(const std::string& name);
  BtfId add_empty_struct(const std::string& name);
  BtfId add_enum(const std::string& name, const std::string& enumerator, std::uint32_t value);

  [[nodiscard]] Bytes bytes() const;

 private:
  [[nodiscard]] ByteView record(BtfId type) const;
  Bytes& editable(BtfId type);
  /// `words` follow the part that all kinds have.
  BtfId add(BtfKind kind, const std::string& name, std::uint32_t size_or_type,
            const std::vector<std::uint32_t>& words = {}, std::uint32_t count = 0);

  const Btf& original_;
  std::string strings_;
  /// The records that are changed or new.
  std::map<BtfId, Bytes> edited_;
  BtfId next_id_;
};

}  // namespace bpftrim
