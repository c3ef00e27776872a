#pragma once

#include "driver/input.h"
#include "formats/rewrites/rewrite_file.h"

namespace bpftrim {

/// What a record of this group has as its `input`: the fingerprint, and which callees are static, since steps rely on
/// what those read.
std::string input_digest(const Input& input, const Group& group);

/// The record for this group, or null.
const GroupRecord* record_for(const RecordIndex& records, const Input& input, const Group& group);

}  // namespace bpftrim
