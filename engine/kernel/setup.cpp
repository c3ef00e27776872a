#include "kernel/setup.h"

#include <fmt/core.h>

#include <algorithm>

#include "support/error.h"
#include "support/text.h"

namespace bpftrim {

SetupMatches match_setup(const Object& object, const LoadSetup& setup) {
  SetupMatches matches{.has_rodata = !list_settings(object).empty()};
  for (const TypeOverride& choice : setup.types) {
    if (!is_program_type(choice.type)) {
      throw InputError(
          fmt::format("{} is no program type; give a name such as xdp or sched_cls, or a section such as "
                      "cgroup/connect4",
                      printable(choice.type)));
    }
    const auto is_meant = [&](const Function& each) {
      return each.is_program && matches_pattern(each, choice.pattern);
    };
    if (std::ranges::any_of(object.functions(), is_meant)) matches.patterns.insert(choice.pattern);
  }
  if (setup.globals.empty()) return matches;
  for (const Global& global : list_globals(object)) {
    const auto value = setup.globals.find(global.name);
    if (value == setup.globals.end()) continue;
    encode(global, value->second);
    matches.globals.insert(global.name);
  }
  return matches;
}

std::set<std::string> global_names(const Object& object) {
  std::set<std::string> names;
  for (const Global& global : list_globals(object)) names.insert(global.name);
  return names;
}

bool is_program_type(const std::string& name) { return !types_named(name).empty(); }

}  // namespace bpftrim
