#include "kernel/setup.h"

#include <fmt/core.h>
#include <fnmatch.h>

#include <algorithm>

#include "elf/file/slot.h"
#include "kernel/adapt/unit.h"
#include "support/error.h"
#include "support/input_limits.h"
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

const ExtensionTarget* LoadSetup::target_for(const Function& extension) const {
  const auto found = std::ranges::find_if(
      targets, [&](const ExtensionTarget& each) { return matches_pattern(extension, each.pattern); });
  return found == targets.end() ? nullptr : &*found;
}

std::pair<Object, std::size_t> read_extended(const ExtensionTarget& target) {
  const Object object = Object::parse(read_file(target.object, input_limit::kObjectFile), target.object.string());
  const auto found = std::ranges::find(object.functions(), target.program, &Function::name);
  if (found == object.functions().end() || !found->is_program)
    throw InputError(printable(fmt::format("{} has no program {}", target.object.string(), target.program)));
  if (describe_program(object, found - object.functions().begin()).is_extension())
    throw InputError(printable(fmt::format("{} is an extension itself, and so cannot be extended", target.program)));
  return {object, found - object.functions().begin()};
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
  for (const ExtensionTarget& target : setup.targets) {
    for (std::size_t index = 0; index < object.functions().size(); ++index) {
      const Function& each = object.function(index);
      if (each.is_program && matches_pattern(each, target.pattern) &&
          describe_program(object, index, setup.types).is_extension())
        matches.targets.insert(target.pattern);
    }
    if (matches.targets.contains(target.pattern) && !target.object.empty()) read_extended(target);
  }
  for (const auto& [variable, whole] : whole_variables(object, setup.globals)) {
    for (const auto& [name, value] : setup.globals) {
      if (names_part_of(name, variable)) matches.globals.insert(name);
    }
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

bool lacks_target(const std::string& reason) {
  // MODULE:FUNCTION is no placeholder, and neither is the struct of a struct_ops program.
  return reason.starts_with("its section names no target") ||
         (fits_shell_pattern(reason, "the kernel has no * to load it for") && !fits_shell_pattern(reason, "*:*") &&
          !reason.starts_with("the kernel has no struct "));
}

std::string with_setup_hint(const std::string& reason) {
  if (fits_shell_pattern(reason, "* calls *, which the object does not define"))
    return reason + R"(; if the loader appends that function, name it under "stubs" in the configuration)";
  if (!lacks_target(reason)) return reason;
  return reason + R"(; if the loader sets the target, give its section under "program-types" in the configuration)";
}

bool is_program_type(const std::string& name) { return !types_named(name).empty(); }

}  // namespace bpftrim
