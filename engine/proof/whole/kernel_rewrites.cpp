#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "bpf/context_fields.h"
#include "bpf/helpers.h"
#include "bpf/loader_shapes.h"
#include "elf/attach_properties.h"
#include "elf/file/section_names.h"
#include "proof/whole/precautions.h"

namespace bpftrim {
namespace {

/// Whether a function makes a pointer through which a callee could reach the spill of a fast call. A compiler puts
/// those spills below all else, and an object extends upward from its address.
bool points_below_fast_spills(const TypedCode& code) {
  int spills_end = -kStackSize - 1;
  int lowest_pointer = 0;
  for (Position at = 0; at < code.code().size(); ++at) {
    if (!code.is_reachable(at)) continue;
    if (const auto call = fast_call_at(code.code(), at, code.environment())) {
      for (Position spill = call->first_spill; spill < at; ++spill) {
        if (code[spill].op == Op::Store) spills_end = std::max(spills_end, code[spill].off + code[spill].size);
      }
    }
  }
  for (Position at = 0; at < code.code().size() && spills_end >= -kStackSize; ++at) {
    if (!code.is_reachable(at)) continue;
    for (const Type& type : code.types_at(at).regs) {
      if (type.is_exact(kind::kStack)) lowest_pointer = std::min(lowest_pointer, type.value);
    }
  }
  return lowest_pointer < spills_end;
}

bool may_lose_spills(const Function& function) {
  if (function.untouchable) return false;
  const TypedCode code(function.code, std::make_shared<Environment>(function.environment));
  return reads_fast_spills(code) || points_below_fast_spills(code);
}

/// The program and the global functions that a loader links to it, and whether each may change the packet.
std::map<std::string, bool> extension_points(const Build& build, std::size_t program) {
  std::map<std::string, bool> points;
  for (const std::size_t function : build.reach(program)) {
    if (function != program && !build.linkage.functions[function].is_global) continue;
    points[build.functions[function].name] = std::ranges::any_of(build.reach(function), [&](std::size_t callee) {
      return std::ranges::any_of(build.functions[callee].code, may_change_packet);
    });
  }
  return points;
}

std::optional<std::string> extension_doubt(const TwinPrograms& pair) {
  const auto before = extension_points(*pair.before, pair.old_function);
  const auto after = extension_points(*pair.after, pair.new_function);
  for (const auto& [one, other] : {std::pair(&before, &after), {&after, &before}}) {
    for (const auto& [name, changes_packet] : *one) {
      if (!other->contains(name))
        return fmt::format("only one build has a call of {}, without which nothing can replace it", name);
      if (other->at(name) != changes_packet)
        return fmt::format("only one build has a call in {} that lets its replacement change the packet", name);
    }
  }
  return std::nullopt;
}

/// Without the width of the move that gives the slot.
std::set<std::string> static_tail_calls(const Build& build, std::size_t program) {
  std::set<std::string> calls;
  for (const std::size_t function : build.reach(program)) {
    const Environment& environment = build.functions[function].environment;
    for (const LoaderShape& shape : loader_shapes(build.functions[function].code, environment)) {
      const std::string text = shape.describe(environment);
      if (shape.kind == LoaderShape::Kind::StaticTailCall) calls.insert(text.substr(0, text.rfind(" (")));
    }
  }
  return calls;
}

/// Cilium's loader deletes a tagged program unless it finds a static tail call to its slot.
std::optional<std::string> tail_call_doubt(const TwinPrograms& pair) {
  const auto is_tagged = [](const auto& entry) { return entry.second.text.find("\"tail:") != std::string::npos; };
  if (std::ranges::none_of(pair.before->declarations, is_tagged)) return std::nullopt;
  std::vector<std::string> unmatched;
  std::ranges::set_symmetric_difference(static_tail_calls(*pair.before, pair.old_function),
                                        static_tail_calls(*pair.after, pair.new_function),
                                        std::back_inserter(unmatched));
  if (unmatched.empty()) return std::nullopt;
  return fmt::format("only one build has {}, which Cilium's loader looks for", unmatched.front());
}

/// The kernel binds a map to each program that names it, even in dead code. That keeps the map alive, and applications
/// find it among the program's map ids. Read-only data counts through its values.
std::set<std::string> bound_maps(const Build& build, std::size_t program) {
  std::set<std::string> maps;
  for (const std::size_t function : build.reach(program)) {
    const std::vector<Reference>& references = build.functions[function].environment.references;
    for (std::size_t i = 0; i < references.size(); ++i) {
      const LinkTarget& target = build.linkage.functions[function].targets[i];
      if (references[i].kind == RefKind::Map) maps.insert("map " + target.name);
      if (references[i].kind == RefKind::Global && build.writable_sections.contains(target.index))
        maps.insert("section " + build.writable_sections.at(target.index));
    }
  }
  return maps;
}

std::optional<std::string> binding_doubt(const TwinPrograms& pair) {
  std::vector<std::string> unmatched;
  std::ranges::set_symmetric_difference(bound_maps(*pair.before, pair.old_function),
                                        bound_maps(*pair.after, pair.new_function), std::back_inserter(unmatched));
  if (unmatched.empty()) return std::nullopt;
  return fmt::format("only one build names {}, which the kernel then binds to the program", unmatched.front());
}

/// What the program may have, and what it surely has. Where the section names no type, any property may count.
std::array<ProgramProperties, 2> compared_properties(const Build& build, std::size_t program) {
  PropertyFinder finder(build.functions,
                        [&](std::size_t caller, const Insn& call) { return build.target(caller, call).index; });
  const PropertyBounds& bounds = finder.of(program);
  const std::string& section = build.functions[program].section;
  std::array both{bounds.most, bounds.at_exits.value_or(ProgramProperties{})};
  std::erase_if(both[0], [&](const auto& entry) {
    // The calls and accesses behind these two are compared one by one.
    const ProgramProperty::Kind kind = entry.first.kind;
    return kind == ProgramProperty::Kind::ContextBuffer || kind == ProgramProperty::Kind::KernelBuffer ||
           !(entry.first.counts_in(section) || hook_of_section(section) == Hook::Unknown);
  });
  std::erase_if(both[1], [&](const auto& entry) { return !entry.first.counts_in(section); });
  return both;
}

std::optional<std::string> property_doubt(const TwinPrograms& pair) {
  const auto before = compared_properties(*pair.before, pair.old_function);
  const auto after = compared_properties(*pair.after, pair.new_function);
  for (const std::size_t bound : {0, 1}) {
    for (const auto& [one, other] : {std::pair(&before[bound], &after[bound]), {&after[bound], &before[bound]}}) {
      for (const auto& [property, amount] : *one) {
        if (other->contains(property) && other->at(property) >= amount) continue;
        return fmt::format("only one build {}{}, which the kernel notes of the whole program",
                           property.describe(amount), bound == 0 ? "" : " on every path");
      }
    }
  }
  return std::nullopt;
}

}  // namespace

std::optional<std::string> rewriting_doubt(const TwinPrograms& pair) {
  for (const auto& [build, program] : {std::pair(pair.before, pair.old_function), {pair.after, pair.new_function}}) {
    for (const std::size_t function : build->reach(program)) {
      if (may_lose_spills(build->functions[function]))
        return "a kernel may delete a spill that it needs, as that of a fast call";
    }
    if (timestamp_use(build->functions, program).has_both())
      return "what tstamp means depends on whether a verifier meets its load of tstamp_type";
  }
  for (const auto find : {extension_doubt, tail_call_doubt, binding_doubt, property_doubt}) {
    if (auto doubt = find(pair)) return doubt;
  }
  return std::nullopt;
}

}  // namespace bpftrim
