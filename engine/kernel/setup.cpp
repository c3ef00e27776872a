#include "kernel/setup.h"

#include <fmt/core.h>
#include <fnmatch.h>

#include <algorithm>

#include "elf/file/slot.h"
#include "kernel/adapt/unit.h"
#include "support/error.h"
#include "support/text.h"

namespace bpftrim {
namespace {

bool fits_shell_pattern(const std::string& text, const std::string& pattern) {
  return fnmatch(pattern.c_str(), text.c_str(), 0) == 0;
}

}  // namespace

bool LoadSetup::has_stub_for(const std::string& function) const {
  return std::ranges::any_of(stubs, [&](const std::string& pattern) { return fits_shell_pattern(function, pattern); });
}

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
  for (const std::string& function : setup.stubs.empty() ? std::set<std::string>() : undefined_functions(object)) {
    std::ranges::copy_if(setup.stubs, std::inserter(matches.stubs, matches.stubs.end()),
                         [&](const std::string& pattern) { return fits_shell_pattern(function, pattern); });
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

std::set<std::string> undefined_functions(const Object& object) {
  std::set<std::string> names;
  for (const ElfSection& section : object.image().sections) {
    if (!section.is_code()) continue;
    for (const ElfRelocation& relocation : section.relocations) {
      const ElfSymbol& symbol = object.image().symbols[relocation.symbol];
      if (relocation.symbol == 0 || symbol.section != SHN_UNDEF || is_kernel_extern(object, symbol.name)) continue;
      if (lies_within(relocation.offset, kSlotSize, section.data.size()) &&
          slot_at(section.data, relocation.offset).is_call())
        names.insert(symbol.name);
    }
  }
  return names;
}

std::string with_setup_hint(const std::string& reason) {
  if (fits_shell_pattern(reason, "* calls *, which the object does not define"))
    return reason + R"(; if the loader appends that function, name it under "stubs" in the configuration)";
  // MODULE:FUNCTION is no placeholder, and neither is the struct of a struct_ops program.
  const bool lacks_target = fits_shell_pattern(reason, "the kernel has no * to load it for") &&
                            !fits_shell_pattern(reason, "*:*") && !reason.starts_with("the kernel has no struct ");
  if (!lacks_target && !reason.starts_with("its section names no target")) return reason;
  return reason + R"(; if the loader sets the target, give its section under "program-types" in the configuration)";
}

bool is_program_type(const std::string& name) { return !types_named(name).empty(); }

}  // namespace bpftrim
