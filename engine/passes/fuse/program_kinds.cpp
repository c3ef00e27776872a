#include "passes/fuse/program_kinds.h"

#include <fmt/core.h>

#include <algorithm>

#include "kernel/adapt/program_types.h"
#include "kernel/loader/refusal.h"
#include "support/error.h"

namespace bpftrim {

std::vector<ProgramType> possible_types(const Source& source, std::size_t program) {
  try {
    return describe_program(source, program, {}).types;
  } catch (const Refusal&) {
    return {};
  }
}

void require_one_type(const TailGraph& graph, const Source& source, std::size_t entry) {
  const std::vector<ProgramType> own = possible_types(source, entry);
  const auto is_alike = [](const ProgramType& a, const ProgramType& b) {
    return a.type == b.type && a.flags == b.flags;
  };
  for (const std::size_t index : graph.reach(entry, false)) {
    const Function& target = graph.function(index);
    if (!target.is_program) continue;
    const std::vector<ProgramType> its = possible_types(source, index);
    if (own.empty() || its.empty() || std::ranges::find_first_of(own, its, is_alike) != own.end()) continue;
    throw InputError(fmt::format("{} (section {}) can tail-call {} (section {}), a program of another type",
                                 graph.function(entry).name, graph.function(entry).section, target.name,
                                 target.section));
  }
}

}  // namespace bpftrim
