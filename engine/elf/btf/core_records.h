#pragma once

#include <optional>
#include <string>

#include "elf/btf/btf.h"
#include "elf/btf/btf_ext.h"
#include "elf/btf/type_shapes.h"

namespace bpftrim {

/// A CO-RE record in words, free of type numbers.
struct CoreDescription {
  /// Such as "core:task_struct.pid" for a field's offset, and "core:task_struct.pid:exists" for its existence.
  std::string name;
  /// What else a loader goes by: the kinds, places and sizes of the types on the way.
  std::string detail;
};

/// Nothing for a kind of record that is not known. Throws InputError if the record does not fit its type.
std::optional<CoreDescription> describe_core_record(const Btf& btf, const ExtRecord& record);

/// What a loader makes of a CO-RE record. It does not depend on where the object's own types have their members.
struct CoreMeaning {
  /// The description's name, a space, and more. Records with one text get one value on every kernel.
  std::string text;
  /// The field that it is about, such as "task_struct.pid", without a "___flavor". Empty if it is about none.
  std::string field;
  /// As compiled.
  std::uint64_t field_size = 0;
  bool asks_for_size = false;
};

/// The record must have a description.
CoreMeaning meaning_of_core_record(const Btf& btf, TypeShapes& shapes, const ExtRecord& record);

}  // namespace bpftrim
