#include "equivalence/kernel_rewrites.h"

#include <algorithm>
#include <set>

#include "model/context_fields.h"
#include "model/fast_calls.h"

namespace bpftrim {
namespace {

bool may_lose_spills(const Build& build, std::size_t function, std::set<std::size_t>& seen) {
  const Function& own = build.functions[function];
  if (!seen.insert(function).second || own.untouchable) return false;
  return reads_fast_spills(TypedCode(own.code, std::make_shared<Environment>(own.environment))) ||
         std::ranges::any_of(own.callees, [&](std::size_t callee) { return may_lose_spills(build, callee, seen); });
}

}  // namespace

std::optional<std::string> rewriting_doubt(const TwinPrograms& pair) {
  for (const auto& [build, program] : {std::pair(pair.before, pair.old_function), {pair.after, pair.new_function}}) {
    if (std::set<std::size_t> seen; may_lose_spills(*build, program, seen))
      return "a kernel may delete a spill that it needs, as that of a fast call";
    if (timestamp_use(build->functions, program).has_both())
      return "what tstamp means depends on whether a verifier meets its load of tstamp_type";
  }
  return std::nullopt;
}

}  // namespace bpftrim
