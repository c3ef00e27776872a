#pragma once

#include <map>
#include <string>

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

}  // namespace bpftrim
