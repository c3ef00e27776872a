#include "driver/selection.h"

#include <fmt/core.h>

#include <algorithm>

#include "analysis/values/knowledge.h"
#include "bpf/context_fields.h"
#include "driver/command.h"
#include "elf/file/section_names.h"
#include "elf/object.h"
#include "elf/program_types.h"
#include "formats/config/document.h"
#include "support/error.h"

namespace bpftrim {
namespace {

/// A type is named as libbpf names it, or by a section that gives it.
Hook hook_of_type(const std::string& type) { return hook_of_section(type.starts_with("sched_") ? "tc" : type); }

/// A kernel refuses an opcode that it does not know wherever that stands. Signed division, sign-extending moves and the
/// later atomics are old opcodes with new fields, which it refuses only where its verifier walks.
bool has_new_opcode(const Insn& insn) { return insn.op != Op::Alu && insn.op != Op::Atomic && insn.op != Op::Cast; }

/// The level without which no kernel loads a program.
int isa_needed_by(const Input& input, std::size_t program) {
  int level = 1;
  for (const Insn& insn : input.function(program).code) {
    level = std::max(level, isa_level(insn));
    if (insn.has_target() || !insn.falls_through()) break;
  }
  for (const std::size_t index : input.reach(program)) {
    for (const Insn& insn : input.function(index).code) {
      if (has_new_opcode(insn)) level = std::max(level, isa_level(insn));
    }
  }
  return level;
}

int isa_used_by(const Input& input, const Group& group) {
  int level = 1;
  for (const std::size_t index : group.functions) level = std::max(level, isa_level(input.function(index).code));
  return level;
}

bool has_rodata(const Object& object) {
  try {
    return match_setup(object, {}).has_rodata;
  } catch (const InputError&) {  // Damage that only a loader meets. It will be the verdict on every program.
    return false;
  }
}

/// `names_in` lists the names of that kind which an object does have.
std::string unknown_name(std::string_view kind, const std::string& name, const std::vector<Input>& inputs,
                         std::set<std::string> (*names_in)(const Object&)) {
  std::set<std::string> names;
  for (const Input& input : inputs) names.merge(names_in(input.object));
  std::string message = fmt::format(R"(no object has the {} "{}")", kind, name);
  if (names.empty()) return message;
  const std::vector<std::string_view> choices(names.begin(), names.end());
  return fmt::format(R"({}; the nearest is "{}")", message, nearest_word(name, choices));
}

}  // namespace

std::set<std::size_t> excluded_functions(const Input& input, const std::vector<std::string>& patterns) {
  std::set<std::size_t> excluded;
  for (std::size_t index = 0; index < input.object.functions().size(); ++index) {
    const auto matches = [&](const std::string& pattern) { return matches_pattern(input.function(index), pattern); };
    if (std::ranges::any_of(patterns, matches))
      std::ranges::copy(input.reach(index), std::inserter(excluded, excluded.end()));
  }
  return excluded;
}

std::vector<std::string> retyped_programs(const Input& input, const std::vector<NamedSetup>& setups) {
  std::vector<std::string> names;
  for (const std::size_t index : input.programs()) {
    const Function& program = input.function(index);
    const auto retypes = [&](const NamedSetup& named) {
      return std::ranges::any_of(named.setup.types, [&](const TypeOverride& choice) {
        return matches_pattern(program, choice.pattern) && hook_of_type(choice.type) != program.environment.hook;
      });
    };
    if (program.environment.hook != Hook::Unknown && std::ranges::any_of(setups, retypes))
      names.push_back(program.name);
  }
  return names;
}

std::set<std::size_t> timestamp_bound_functions(const Input& input) {
  std::set<std::size_t> bound;
  for (const std::size_t program : input.programs()) {
    if (timestamp_use(input.object.functions(), program).has_both())
      std::ranges::copy(input.reach(program), std::inserter(bound, bound.end()));
  }
  return bound;
}

int highest_safe_isa(const Input& input, const Group& group, KernelVersion oldest_kernel) {
  // The programs share functions, so the one that needs least decides.
  int needed = group.programs.empty() ? 1 : 4;
  for (const std::size_t program : group.programs) needed = std::min(needed, isa_needed_by(input, program));
  return std::max(needed, isa_of_kernel(oldest_kernel));
}

bool has_map(const Input& input, const std::string& name) {
  return std::ranges::count(input.object.maps(), name, &MapDefinition::name) > 0;
}

Settings settings_for(const Input& input, const Group& group, Settings settings) {
  int& isa = settings.rules.isa;
  isa = std::min(isa == 0 ? isa_used_by(input, group) : isa, highest_safe_isa(input, group, settings.oldest_kernel));
  std::erase_if(settings.resizable_maps, [&](const std::string& name) { return !has_map(input, name); });
  return settings;
}

void validate(const OptimizeOptions& options, const std::vector<Input>& inputs) {
  for (const std::string& pattern : options.exclude) {
    if (std::ranges::all_of(inputs, [&](const Input& input) { return excluded_functions(input, {pattern}).empty(); })) {
      throw InputError(fmt::format("--exclude {}: no function or section matches", pattern));
    }
  }
  for (const std::string& name : options.settings.resizable_maps) {
    if (std::ranges::none_of(inputs, [&](const Input& input) { return has_map(input, name); })) {
      throw InputError(fmt::format("--resizable-map {}: no input has such a map", name));
    }
  }
  const int isa = options.settings.rules.isa;
  for (const Input& input : inputs) {
    if (isa > std::max(input.isa(), isa_of_kernel(options.settings.oldest_kernel))) {
      throw InputError(fmt::format("--isa v{} needs --min-kernel {} or later, since {} runs on older kernels", isa,
                                   to_text(first_kernel_with(isa)), input.path.string()));
    }
  }
}

LoadSetup part_for(const Object& object, LoadSetup setup) {
  if (setup.globals.empty() && setup.types.empty() && setup.stubs.empty() && setup.targets.empty()) return setup;
  const SetupMatches matches = match_setup(object, setup);
  setup.globals = whole_variables(object, setup.globals);
  std::erase_if(setup.targets, [&](const ExtensionTarget& each) { return !matches.targets.contains(each.pattern); });
  std::erase_if(setup.types, [&](const TypeOverride& choice) { return !matches.patterns.contains(choice.pattern); });
  setup.stubs = matches.stubs;
  return setup;
}

std::vector<NamedSetup> plan_setups(const Object& object, const std::vector<NamedSetup>& named) {
  std::vector<NamedSetup> plan;
  const auto add = [&](NamedSetup next) {
    const auto covers_it = [&](const NamedSetup& other) {
      return other.setup == next.setup && (other.kernels.empty() || other.kernels == next.kernels);
    };
    if (std::ranges::none_of(plan, covers_it)) plan.push_back(std::move(next));
  };
  if (named.empty() || named.front().name != kDefaultConfiguration) add({std::string(kDefaultConfiguration)});
  for (const NamedSetup& each : named) add({each.name, part_for(object, each.setup), each.kernels});
  if (!has_rodata(object)) return plan;
  // No value matters to the verifier then, so only other types or stubs make another setup.
  for (const NamedSetup& each : std::vector(plan)) {
    add({each.name + ", .rodata unknown", each.setup.with_nothing_known(), each.kernels});
  }
  return plan;
}

std::vector<LoadTarget> plan_targets(const Object& object, const Kernels& kernels,
                                     const std::vector<NamedSetup>& named) {
  return kernels.empty() ? std::vector<LoadTarget>() : load_targets(object, kernels, plan_setups(object, named));
}

std::vector<Setting> unmatched_in_setups(const Config& config, const std::vector<Input>& inputs) {
  SetupMatches all;
  for (const NamedSetup& named : config.setups) {
    for (const Input& input : inputs) {
      if (named.setup == LoadSetup{}) continue;
      const std::string origin =
          fmt::format("{}: configuration {}: {}", config.path.string(), named.name, input.path.string());
      SetupMatches matches = at_origin(origin, [&] { return match_setup(input.object, named.setup); });
      all.globals.merge(matches.globals);
      all.patterns.merge(matches.patterns);
      all.stubs.merge(matches.stubs);
      all.targets.merge(matches.targets);
    }
  }
  std::vector<Setting> problems;
  for (const auto& [name, origin] : config.global_origins) {
    if (!all.globals.contains(name)) problems.push_back({unknown_name("global", name, inputs, global_names), origin});
  }
  for (const auto& [pattern, origin] : config.type_origins) {
    if (!all.patterns.contains(pattern))
      problems.push_back({fmt::format(R"(no program matches "{}")", pattern), origin});
  }
  for (const auto& [pattern, origin] : config.target_origins) {
    if (!all.targets.contains(pattern))
      problems.push_back({fmt::format(R"(no freplace program matches "{}")", pattern), origin});
  }
  for (const auto& [pattern, origin] : config.stub_origins) {
    if (!all.stubs.contains(pattern))
      problems.push_back({unknown_name("undefined function", pattern, inputs, undefined_functions), origin});
  }
  return problems;
}

}  // namespace bpftrim
