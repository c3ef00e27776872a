#pragma once

#include <optional>
#include <string>

#include "object/btf.h"
#include "object/btf_ext.h"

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

}  // namespace bpftrim
