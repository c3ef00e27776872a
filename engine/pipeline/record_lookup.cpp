#include "pipeline/record_lookup.h"

#include "support/hash.h"

namespace bpftrim {

std::string input_digest(const Input& input, const Group& group) {
  std::string callees;
  for (const std::size_t index : group.functions) {
    for (const Reference& reference : input.function(index).environment.references) {
      if (reference.static_function) callees += ' ' + reference.name;
    }
  }
  return callees.empty() ? group.fingerprint : digest(group.fingerprint + " static" + callees);
}

const GroupRecord* record_for(const RecordIndex& records, const Input& input, const Group& group) {
  for (const std::string& wanted : {input_digest(input, group), group.fingerprint}) {
    const GroupRecord* record = records.find(wanted, input.name);
    if (record == nullptr) continue;
    // Beside others of its name, an object was recorded with some of its folders.
    return record->is_for(input.name)
               ? record
               : records.find(wanted, (std::filesystem::current_path() / input.path).lexically_normal());
  }
  return nullptr;
}

}  // namespace bpftrim
