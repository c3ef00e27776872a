#include "pipeline/history.h"

#include <algorithm>

namespace bpftrim {

History History::of(const GroupWork& work, const std::vector<RewriteFile>& files, std::int64_t budget) {
  for (const RewriteFile& file : files) {
    const GroupRecord* record = file.find(work.group().fingerprint, work.input().name);
    if (record != nullptr && record->settings == work.settings())
      return {&file, record, record->converged || record->effort >= budget};
  }
  return {};
}

std::vector<GroupRecord> records_to_keep(const RewriteFile& file, const std::vector<Input>& inputs) {
  std::vector<GroupRecord> kept;
  for (const GroupRecord& old : file.groups) {
    const auto replaces = [&](const Input& input) {
      return old.is_for(input.name) && std::ranges::none_of(input.groups, [&](const Group& group) {
               return group.name == old.name && group.fingerprint != old.input &&
                      compiled_digest(input, group) == old.result;
             });
    };
    if (std::ranges::none_of(inputs, replaces)) kept.push_back(old);
  }
  return kept;
}

}  // namespace bpftrim
