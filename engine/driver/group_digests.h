#pragma once

#include "driver/input.h"
#include "formats/rewrites/rewrite_file.h"

// What ties a record of a rewrite file to a group's code. The digests that are written do not depend on where data and
// functions lie in the file. Those of older records do, and still match the builds that they were made for. A record
// does not say which it has: it fits a group if it has any of them.

namespace bpftrim {

/// What a record of this group has as its `input`: the fingerprints, and which callees are static, since steps rely on
/// what those read.
std::string input_digest(const Input& input, const Group& group, const Rules& rules);

/// Each `input` that a record which fits this group can have.
std::vector<std::string> input_digests(const Input& input, const Group& group);

/// What a record has as its `result`, if its steps give `bodies`. A function that is not among them is as compiled.
std::string result_digest(const Input& input, const Group& group, const ProvedBodies& bodies = {});

/// Each `result` that such a record can have.
std::set<std::string> result_digests(const Input& input, const Group& group, const ProvedBodies& bodies = {});

/// The record for this group, or null.
const GroupRecord* record_for(const RecordIndex& records, const Input& input, const Group& group);

}  // namespace bpftrim
