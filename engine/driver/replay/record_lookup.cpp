#include "driver/replay/record_lookup.h"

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
  return records.find(input_digest(input, group), input.name, input.path);
}

}  // namespace bpftrim
