#include "driver/check/measure/dependents.h"

#include <fmt/format.h>

#include <algorithm>
#include <span>

#include "elf/program_types.h"
#include "support/error.h"
#include "workload/runs.h"

namespace bpftrim {
namespace {

std::string some_of(const std::vector<std::string>& names) {
  constexpr std::size_t kShown = 5;
  const std::size_t first = std::min(names.size() - 1, kShown);
  if (first == 0) return names.front();
  return fmt::format("{} and {}", fmt::join(std::span(names).first(first), ", "),
                     first + 1 == names.size() ? names.back() : fmt::format("{} more", names.size() - first));
}

std::set<std::size_t> only_reached_through(const Object& object, std::size_t program) {
  std::vector<ProgramSlot> slots = filled_slots(object, {});
  std::set<std::size_t> chain = chain_from(object, program, slots);
  if (slots.empty()) return {};
  const std::vector<std::size_t> entries = entry_programs(object, {});
  std::erase_if(slots, [&](const ProgramSlot& slot) { return slot.program == program; });
  for (const std::size_t entry : entries) {
    for (const std::size_t other : entry == program ? std::set{program} : chain_from(object, entry, slots))
      chain.erase(other);
  }
  return chain;
}

}  // namespace

std::string Dependents::remark() const {
  std::string text;
  if (!sharing_map.empty()) text += fmt::format("; it holds back {}, in the same struct_ops map", some_of(sharing_map));
  if (!tail_called.empty()) text += fmt::format("; it holds back {}, which only it leads to", some_of(tail_called));
  return text;
}

Dependents dependents_of(const Input& input, std::size_t program) try {
  Dependents dependents;
  const std::string variable = describe_program(input.object, program).variable;
  const std::set<std::size_t> chain = only_reached_through(input.object, program);
  for (const std::size_t other : input.programs()) {
    if (other == program) continue;
    if (!variable.empty() && describe_program(input.object, other).variable == variable)
      dependents.sharing_map.push_back(input.function(other).name);
    if (chain.contains(other)) dependents.tail_called.push_back(input.function(other).name);
  }
  return dependents;
} catch (const InputError&) {  // Damage that is the verdict on every program.
  return {};
}

}  // namespace bpftrim
