#pragma once

#include <map>
#include <string>

#include "elf/btf/btf_editor.h"
#include "elf/object.h"

namespace bpftrim {

/// New code names an addition by a RefId of its own choice, from this one up.
constexpr RefId kFirstAddedRef = 1U << 24;

struct Additions {
  /// A section of globals, which is one variable.
  struct Section {
    std::string name;
    std::string variable;
    Bytes data;
  };

  std::map<RefId, Section> sections;
  /// They are declared in the way of the object's own, of which it must have one.
  std::map<RefId, MapDefinition> maps;
};

/// As `Object::with_code`, for bodies that also load the addresses of additions. These get BTF if the object has it.
Bytes with_additions(const Object& object, std::map<std::size_t, Code> bodies, const Additions& additions);

// For the writers of additions.

/// An instruction that names an addition.
struct AddedUse {
  std::size_t function = 0;
  std::uint64_t slot = 0;
  RefId ref = kNoRef;
};

/// Moves those of a body to `uses`, and leaves instructions without a reference in their places.
void take_added_uses(std::size_t function, Code& code, std::vector<AddedUse>& uses);
/// Makes the additions to `changed`, which is `object` with the bodies that `uses` were taken from.
Bytes with_added_uses(const Object& object, const Object& changed, const std::vector<AddedUse>& uses,
                      const Additions& additions);
/// Where a function went. Dropping the last call to a function can change how an object without symbols is divided.
const Function& successor_of(const Function& function, const Object& changed);
/// Lists one more variable or function in a data section of `btf`.
void extend_data_section(ElfImage& image, const Btf& btf, BtfEditor& editor, const BtfType& list,
                         const BtfEditor::Variable& variable);

}  // namespace bpftrim
