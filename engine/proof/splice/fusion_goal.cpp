#include "proof/splice/fusion_goal.h"

#include <fmt/format.h>
#include <linux/bpf.h>

#include <algorithm>
#include <cctype>
#include <iterator>

#include "elf/program_types.h"
#include "proof/splice/traits.h"
#include "support/text.h"

namespace bpftrim {
namespace {

/// Adds a phrase for each thing that a loader puts into a map, with the names that they have after linking.
void add_wiring(const Object& object, const std::map<std::string, std::string>& renamed,
                std::set<std::string>& wiring) {
  const auto linked = [&](const std::string& name) { return renamed.contains(name) ? renamed.at(name) : name; };
  const auto add_slot = [&](const std::string& map, std::uint32_t slot, const std::string& target) {
    wiring.insert(fmt::format("{} in slot {} of {}", linked(target), slot, linked(map)));
  };
  for (const ProgramArray& array : declared_arrays(object)) {
    for (const auto& [slot, program] : array.programs) add_slot(array.name, slot, object.functions()[program].name);
  }
  const std::vector<MapDefinition>& maps = object.maps();
  for (const MapDefinition& map : maps) {
    if (!map.holds_maps()) continue;
    for (const MapSlot& slot : map.slots) add_slot(map.name, slot.key, maps[slot.target].name);
    if (!map.inner.empty() && std::ranges::count(maps, map.inner.front().name, &MapDefinition::name) > 0)
      wiring.insert(
          fmt::format("{} as the model for the maps in {}", linked(map.inner.front().name), linked(map.name)));
  }
}

/// Loaders fill program arrays and maps of maps by ids, tags and positions, which mean something only within one
/// object. Throws InputError unless they would fill those of the linked object as they do those of its inputs.
void require_same_wiring(const std::vector<NamedObject>& inputs, const LinkedObject& linked) {
  std::set<std::string> apart;
  std::set<std::string> together;
  for (std::size_t i = 0; i < inputs.size(); ++i) add_wiring(inputs[i].object, linked.renamed[i], apart);
  add_wiring(linked.object, {}, together);
  std::vector<std::string> changes;
  std::ranges::set_symmetric_difference(apart, together, std::back_inserter(changes));
  if (changes.empty()) return;
  throw InputError(
      printable(fmt::format("the objects' map ids or tail-call tags clash: once they are linked, a loader would {} {}",
                            apart.contains(changes.front()) ? "no longer see" : "see", changes.front())));
}

/// Throws InputError if a run that begins in `entry` can tail-call a program of another type.
void require_one_type(const TailGraph& graph, std::size_t entry) {
  // An extension has the type of the program that it extends, which only its application knows.
  const auto types_of = [&](std::size_t index) {
    const ProgramSpec program = describe_program(graph.object(), index);
    return program.is_extension() ? std::vector<ProgramType>() : program.types;
  };
  const std::vector<ProgramType> own = types_of(entry);
  const auto is_alike = [](const ProgramType& a, const ProgramType& b) {
    return a.type == b.type && a.flags == b.flags;
  };
  for (const std::size_t index : graph.reach(entry, false)) {
    const Function& target = graph.function(index);
    if (!target.is_program) continue;
    const std::vector<ProgramType> its = types_of(index);
    if (own.empty() || its.empty() || std::ranges::find_first_of(own, its, is_alike) != own.end()) continue;
    throw InputError(fmt::format("{} (section {}) can tail-call {} (section {}), a program of another type",
                                 graph.function(entry).name, graph.function(entry).section, target.name,
                                 target.section));
  }
}

LinkedObject link_inputs(const std::vector<NamedObject>& inputs, const Fusion& fusion, const ChainPrograms& chain) {
  if (fusion.kind != FusionKind::Chain) {
    if (inputs.size() != 1) throw InputError("tail calls are fused within one object");
    return {inputs.front().object};
  }
  LinkOptions options{
      .same = fusion.same, .license = fusion.license, .mends_sections = !fusion.is_from_older_checker()};
  options.expendable.assign(inputs.size(), {fusion.apart.begin(), fusion.apart.end()});
  for (const ChainProgram& member : chain.members)
    options.expendable[member.input].insert({member.name, '_' + member.name});
  LinkedObject linked = link_objects(inputs, options);
  for (const std::string& name : fusion.apart) {
    if (std::ranges::none_of(linked.renamed, [&](const auto& names) { return names.contains(name); }))
      throw InputError(fmt::format("--apart {}: no two objects have a symbol of this name", name));
  }
  require_same_wiring(inputs, linked);
  return linked;
}

}  // namespace

FusionGoal::FusionGoal(const std::vector<NamedObject>& inputs, Fusion fusion)
    : fusion_(std::move(fusion)),
      chain_(is_chain() ? chain_programs(inputs, fusion_) : ChainPrograms{}),
      linked_(link_inputs(inputs, fusion_, chain_)) {
  if (std::ranges::count(fusion_.cuts, 0, &FusionCut::length) > 0)
    throw InputError("a cut must leave at least one program");
  const auto read_calls = [&] {
    graph_ = std::make_unique<TailGraph>(linked_.object, program_arrays(linked_.object, fusion_),
                                         fusion_.resizable_maps, !fusion_.is_from_older_checker());
    find_entries();
    for (const std::size_t entry : entries_) require_one_type(graph(), entry);
  };
  if (!is_chain()) {
    with_subject(inputs.front().name, read_calls);
    return;
  }
  if (fusion_.assumes_depth) throw InputError("a chain cannot assume a depth");
  read_calls();
  for (std::size_t member = 0; member < entries_.size(); ++member) require_joinable(member);
  // The kernel resets these between programs, and the glue does not.
  if (fusion_.hook == ChainHook::Tc)
    require_unshared(kTimestamp, Op::Store,
                     "may set tstamp after an earlier member, and tc resets its type in between");
  if (fusion_.hook == ChainHook::Cgroup && chain_.may_be_for_packets)
    require_unshared(kControlBlock, Op::Load,
                     "may read cb after an earlier member sets it, and the kernel clears it in between");
  for (std::size_t first = 0; first < entries_.size();) first += add_chain_run(first);
}

void FusionGoal::find_entries() {
  for (const ChainProgram& member : chain_.members) {
    const auto& renamed = linked_.renamed[member.input];
    entries_.push_back(
        program_named(linked_.object, renamed.contains(member.name) ? renamed.at(member.name) : member.name));
  }
  if (is_chain()) return;
  for (const std::string& name : fusion_.entries) {
    const std::size_t entry = program_named(graph().object(), name);
    if (std::ranges::count(entries_, entry) == 0) entries_.push_back(entry);
  }
  if (!entries_.empty()) return;
  std::map<std::size_t, std::set<std::size_t>> reach;
  for (std::size_t index = 0; index < graph().object().functions().size(); ++index) {
    if (graph().function(index).is_program) reach[index] = graph().reach(index, false);
  }
  for (const auto& candidate : reach) {
    const auto comes_first = [&](const auto& other) {
      return other.second.contains(candidate.first) && !candidate.second.contains(other.first);
    };
    if (graph().depth(candidate.first) > 0 && std::ranges::none_of(reach, comes_first))
      entries_.push_back(candidate.first);
  }
  // A program in a slot that no known call names is for calls that are not known.
  const auto is_called = [&](std::size_t entry) { return graph().is_in_a_slot(entry); };
  if (!std::ranges::all_of(entries_, is_called)) std::erase_if(entries_, is_called);
}

SpliceGoal FusionGoal::for_function(std::size_t head) const {
  return {.name = graph().function(head).name,
          .members = {head},
          .empty_calls = fusion_.empty_calls(),
          .assumes_depth = fusion_.assumes_depth,
          .guard_tag = fusion_.live ? fusion_.live->tag : std::uint16_t{0},
          .guards_slots = fusion_.live && fusion_.live->guards_slots};
}

std::set<std::size_t> FusionGoal::reached_by_long_runs(const std::set<std::size_t>& self_contained) const {
  std::set<std::size_t> reached;
  for (const std::size_t entry : entries_) {
    if (!fusion_.assumes_depth && graph().depth(entry) > kTailCallLimit && !self_contained.contains(entry))
      reached.merge(graph().reach(entry, true));
  }
  return reached;
}

std::size_t FusionGoal::model() const {
  const auto plain = std::ranges::find(chain_.members, false, &ChainProgram::takes_fragments);
  return entries_.at(plain == chain_.members.end() ? 0 : plain - chain_.members.begin());
}

InputError FusionGoal::refusal(std::size_t member, const std::string& cause) const {
  return InputError{fmt::format("{}: {} {}", chain_.members[member].file, chain_.members[member].name, cause)};
}

void FusionGoal::require_joinable(std::size_t member) const {
  const std::size_t function = entries_[member];
  auto reason = reason_to_stay_apart(graph(), function);
  if (!reason) reason = reason_to_leave_chain(graph(), function, fusion_.hook, member == 0);
  // What still runs as a program of its own shares the fused program's cookie, storage and error code.
  for (const std::size_t index : graph().reach(function, false)) {
    if (reason || !graph().function(index).is_program) continue;
    reason = reason_to_leave_chain(graph(), index, fusion_.hook, member == 0);
    if (reason) reason = fmt::format("can tail-call {}, which {}", graph().function(index).name, *reason);
  }
  if (reason) throw refusal(member, *reason);
}

/// Throws if one member may store to the field, and a later one may access it by `op`.
void FusionGoal::require_unshared(ContextField field, Op op, const std::string& cause) const {
  bool may_be_set = false;
  for (std::size_t member = 0; member < entries_.size(); ++member) {
    if (may_be_set && run_may_access(graph(), entries_[member], field, op)) throw refusal(member, cause);
    may_be_set |= run_may_access(graph(), entries_[member], field, Op::Store);
  }
}

std::string FusionGoal::next_name() const {
  const std::string name =
      chain_runs_.empty() ? fusion_.name : fmt::format("{}_{}", fusion_.name, chain_runs_.size() + 1);
  const auto is_word = [](unsigned char c) { return std::isalnum(c) != 0 || c == '_'; };
  if (name.empty() || std::isdigit(static_cast<unsigned char>(name[0])) != 0 || !std::ranges::all_of(name, is_word))
    throw InputError(fmt::format(R"(--name: "{}" is not a name that C allows)", name));
  const std::vector<ElfSymbol>& symbols = graph().object().image().symbols;
  if (std::ranges::count(symbols, name, &ElfSymbol::name) > 0)
    throw InputError(fmt::format("the inputs already have something named {}; choose another --name", name));
  return name;
}

std::size_t FusionGoal::add_chain_run(std::size_t first) {
  SpliceGoal run{.name = next_name(), .rule = chain_.rule, .empty_calls = fusion_.empty_calls()};
  const FusionCut* cut = fusion_.cut_of(run.name);
  const bool is_split = cut != nullptr && cut->length < entries_.size() - first;
  if (fusion_.live) {
    if (is_split) throw InputError("the merged program is too large: " + cut->reason);
    if (fusion_.hook != ChainHook::Tc && fusion_.hook != ChainHook::Tcx)
      throw InputError("only in tc and tcx can a program stand in front of its members");
    run.rule->is_in_front = true;
    run.guard_tag = fusion_.live->tag;
    run.guards_slots = fusion_.live->guards_slots;
  }
  for (std::size_t member = first; member < (is_split ? first + cut->length : entries_.size()); ++member) {
    const std::uint32_t actions = chain_.members[member].chain_actions;
    // The next run follows exactly when this one returns XDP_PASS.
    if (is_split && fusion_.hook == ChainHook::Xdp && (actions & 1U << XDP_PASS) == 0)
      throw refusal(member, "ends the chain with XDP_PASS, so the chain cannot be cut after it: " + cut->reason);
    run.members.push_back(entries_[member]);
    run.rule->chain_actions.push_back(actions);
  }
  return chain_runs_.emplace_back(std::move(run)).members.size();
}

}  // namespace bpftrim
