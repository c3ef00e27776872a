#include "equivalence/kernel_rewrites.h"

#include <set>

#include "model/context_fields.h"
#include "model/fast_calls.h"

namespace bpftrim {
namespace {

struct Forms {
  TimestampUse timestamps;
  bool reads_fast_spills = false;
};

Forms forms_in(const Build& build, std::size_t program) {
  Forms forms;
  std::set<std::size_t> seen;
  for (std::vector<std::size_t> pending{program}; !pending.empty();) {
    const std::size_t index = pending.back();
    pending.pop_back();
    const Function& function = build.functions[index];
    if (!seen.insert(index).second || function.untouchable) continue;
    pending.insert(pending.end(), function.callees.begin(), function.callees.end());
    const TypedCode code(function.code, std::make_shared<Environment>(function.environment));
    forms.timestamps.add(code);
    forms.reads_fast_spills |= reads_fast_spills(code);
  }
  return forms;
}

}  // namespace

std::optional<std::string> rewriting_doubt(const TwinPrograms& pair) {
  const Forms before = forms_in(*pair.before, pair.old_function);
  const Forms after = forms_in(*pair.after, pair.new_function);
  if (before.reads_fast_spills || after.reads_fast_spills)
    return "a kernel may delete a spill that it needs, as that of a fast call";
  if (before.timestamps.has_both() != after.timestamps.has_both())
    return "only one reads tstamp_type, which changes what tstamp means";
  return std::nullopt;
}

}  // namespace bpftrim
