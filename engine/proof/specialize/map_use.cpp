#include <algorithm>
#include <array>
#include <bitset>
#include <utility>

#include "bpf/helpers.h"
#include "bpf/loader_shapes.h"
#include "proof/specialize/frame_offsets.h"
#include "proof/specialize/survey.h"

// Specialized code hands the program a pointer to a copy of a value. That is sound if the program can tell it from
// the real pointer in no way: it only tests it for null, moves it, spills it, passes it to static functions, and reads
// through it. So two marks, for "may be the map" and "may point into one of its values", flow through all functions to
// a fixed point, and every other use of a marked register or stack slot is recorded as a write or an escape. A
// third mark is for the pointers that were held across an update: the kernel may reuse their entry, and a copy stays.

namespace bpftrim {
namespace {

/// The registers, and then the bytes of the stack. Compilers keep narrow numbers in slots that have held a pointer.
using MarkedPlaces = std::bitset<kRegisterCount + kStackSize>;

struct Marks {
  MarkedPlaces map;
  MarkedPlaces value;
  MarkedPlaces stale;

  bool join(const Marks& other) {
    const bool grows = (other.map & ~map).any() || (other.value & ~value).any() || (other.stale & ~stale).any();
    map |= other.map;
    value |= other.value;
    stale |= other.stale;
    return grows;
  }
  void copy(std::size_t to, std::size_t from) {
    map[to] = map[from];
    value[to] = value[from];
    stale[to] = stale[from];
  }
  void add(std::size_t to, std::size_t from) {
    map[to] = map[to] || map[from];
    value[to] = value[to] || value[from];
    stale[to] = stale[to] || stale[from];
  }
  [[nodiscard]] bool any() const { return map.any() || value.any(); }
  void clear(std::size_t place) { map[place] = value[place] = stale[place] = false; }
  [[nodiscard]] Marks among(const MarkedPlaces& places) const { return {map & places, value & places, stale & places}; }
};

std::size_t place_of_byte(int byte) { return kRegisterCount + byte; }

class MapTracker {
 public:
  MapTracker(const ObjectSurvey& survey, const std::string& map, const MapSources& sources)
      : survey_(survey), map_(map), sources_(sources), entries_(survey.typed.size()), exits_(survey.typed.size()) {}

  /// See `accesses_through_result`.
  std::set<MapAccess> accesses_from(const MapUse& use, const AccessSite& lookup, const FlowEdges* edges) && {
    function_ = lookup.function;
    followed_ = lookup.at;
    for (const AccessSite& site : use.sites) {
      if (site.function == function_ && site.access <= MapAccess::Update) rival_calls_.insert(site.at);
    }
    const TypedCode& code = survey_.typed[function_].value();
    walk(code, code.graph().block_at(lookup.at), edges);
    std::set<MapAccess> accesses;
    for (const auto& [function, at, access] : found_) accesses.insert(access);
    return accesses;
  }

  std::vector<AccessSite> sites() && {
    while (std::exchange(has_changed_, false)) {
      for (function_ = 0; function_ < survey_.typed.size(); ++function_) {
        if (survey_.typed[function_]) walk(*survey_.typed[function_], 0, nullptr);
      }
    }
    std::vector<AccessSite> sites;
    for (const auto& [function, at, access] : found_) {
      const Function& owner = survey_.object.function(function);
      sites.push_back({{owner.name, owner.code[at].origin}, function, at, access});
    }
    return sites;
  }

 private:
  void walk(const TypedCode& code, BlockId first, const FlowEdges* edges) {
    const FlowGraph& graph = code.graph();
    std::vector<std::optional<Marks>> heads(graph.blocks().size());
    heads[first] = entries_[function_];
    graph.flow_forward(first, [&](BlockId id, auto again) {
      marks_ = *heads[id];
      for (at_ = graph[id].body; at_ < graph[id].end; ++at_) step(code);
      for (const BlockId successor : graph[id].successors()) {
        const Marks passed = marks_on_edge(code, graph[id], successor);
        if (edges != nullptr && !edges->contains({graph[id].begin, graph[successor].begin})) continue;
        const bool is_new = !heads[successor];
        if (is_new) heads[successor] = passed;
        if (is_new || heads[successor]->join(passed)) again(successor);
      }
    });
  }

  /// A register that was found to be null is the number zero, and compilers go on to use it as that.
  [[nodiscard]] Marks marks_on_edge(const TypedCode& code, const Block& block, BlockId successor) const {
    Marks passed = marks_;
    const Insn& last = code[block.end - 1];
    if (last.op != Op::Branch || last.size != 8 || last.src != kNoReg || last.imm != 0 || may_be_patched(last) ||
        block.taken == block.next || survey_.is_first_edition)
      return passed;
    if (last.cond == (successor == block.taken ? Cond::Eq : Cond::Ne)) passed.clear(last.dst);
    return passed;
  }

  void note(MapAccess access) { found_.emplace(function_, at_, access); }

  void escape(std::size_t place) {
    if (marks_.map[place]) note(MapAccess::MapEscape);
    if (marks_.value[place]) note(MapAccess::ValueEscape);
  }

  void escape_registers(RegSet registers) {
    for (Reg reg = 0; reg < kRegisterCount; ++reg) {
      if ((registers & reg_bit(reg)) != 0) escape(reg);
    }
  }

  void clear_written(const Insn& insn) { marks_ = marks_.among(~MarkedPlaces(writes(insn))); }

  /// Whether a call that is not itself an update may run code of the object that updates the map.
  [[nodiscard]] bool may_lead_to_update(const Insn& call) const {
    if (call == make_helper_call(kTailCallHelper)) return true;
    if (prototype_of(call) != nullptr) return false;
    const auto updates = [&](std::size_t callee) { return updaters_.contains(callee); };
    const Object& object = survey_.object;
    if (const auto callee = object.callee_at(function_, call.origin)) return updates(*callee);
    // A helper or a kfunc may run a callback.
    return std::ranges::any_of(object.functions()[function_].code, [&](const Insn& insn) {
      const auto callback = insn.op == Op::LoadImm ? object.callee_at(function_, insn.origin) : std::nullopt;
      return callback && updates(*callback);
    });
  }

  void step(const TypedCode& code) {
    const Insn& insn = code[at_];
    const Footprint& footprint = code.footprint(at_);
    if (footprint.space == Space::Stack) return step_on_stack(insn, footprint.place());
    for (const StackSpan& span : narrowest(footprint, code).spans()) {
      if (span.use == StackSpan::Use::Overwrite || span.is_precaution || !marks_.any()) continue;
      for (int byte = span.begin; byte < span.begin + span.size; ++byte) escape(place_of_byte(byte));
    }
    if (insn.op == Op::Call) return step_call(insn, code);
    if (insn.accesses_memory()) return step_access(insn);
    if (insn.op == Op::Exit) return step_exit(footprint.registers);
    if (insn.is_copy()) return marks_.copy(insn.dst, insn.src);
    if (insn.size == 8 && (insn.is(Alu::Add) || insn.is(Alu::Sub))) return step_sum(insn);
    if (insn.op == Op::Branch && marks_.among(reads(insn)).any() && tests_for_null(insn, code)) return;
    escape_registers(reads(insn));
    clear_written(insn);
    if (followed_) return;
    if (insn.op == Op::LoadImm && insn.ref != kNoRef && code.environment().reference(insn.ref).kind == RefKind::Map)
      marks_.map[insn.dst] = survey_.linkage.functions[function_].targets[insn.ref - 1].name == map_;
  }

  const Footprint& narrowest(const Footprint& footprint, const TypedCode& code) {
    if (survey_.is_first_edition || !marks_.any() || std::ranges::none_of(footprint.spans(), &StackSpan::vague))
      return footprint;
    if (!narrowed_.contains(function_)) narrowed_[function_] = footprints_at_known_offsets(code);
    const auto known = narrowed_[function_].find(at_);
    return known == narrowed_[function_].end() ? footprint : known->second;
  }

  [[nodiscard]] bool tests_for_null(const Insn& branch, const TypedCode& code) const {
    if (branch.size != 8 || (branch.cond != Cond::Eq && branch.cond != Cond::Ne)) return false;
    if (branch.src == kNoReg) return branch.imm == 0;
    const TypeState types = code.types_at(at_);
    const auto is_zero = [&](Reg reg) { return types.regs[reg].is_exact(kind::kNumber) && types.regs[reg].value == 0; };
    return is_zero(branch.dst) || is_zero(branch.src);
  }

  void step_on_stack(const Insn& insn, Place place) {
    const bool moves_register = insn.size == 8 && insn.src != kNoReg;
    if (insn.op == Op::Load) marks_.clear(insn.dst);
    if (insn.op != Op::Load && !moves_register) escape_registers(reg_bit(insn.src));
    for (int index = 0; index < insn.size; ++index) {
      const std::size_t byte = place_of_byte(place.begin + index);
      if (insn.op == Op::Load && moves_register) {
        marks_.add(insn.dst, byte);
      } else if (insn.op != Op::Store) {
        escape(byte);
      } else if (moves_register) {
        marks_.copy(byte, insn.src);
      } else if (insn.size == 8 || !survey_.is_first_edition) {
        marks_.clear(byte);
      }
    }
  }

  void step_access(const Insn& insn) {
    if (insn.op != Op::Load) {
      if (marks_.value[insn.dst]) note(MapAccess::ValueWrite);
      escape_registers(reg_bit(insn.src) | (reads(insn) & ~reg_bit(insn.dst)));
    }
    if (insn.op == Op::Load && marks_.stale[insn.src]) note(MapAccess::StaleRead);
    // The fields of a map lead to its values.
    if (marks_.map[insn.base()]) note(MapAccess::MapEscape);
    clear_written(insn);
  }

  void step_sum(const Insn& insn) {
    if (insn.src == kNoReg) return;
    if (insn.is(Alu::Sub) || marks_.map[insn.src]) escape(insn.src);
    if (marks_.value[insn.src]) marks_.value.set(insn.dst);
    if (marks_.stale[insn.src]) marks_.stale.set(insn.dst);
  }

  /// To the kernel, or to a caller that is not followed.
  [[nodiscard]] bool returns_unseen() const {
    const std::vector<Function>& functions = survey_.object.functions();
    return functions[function_].is_program || survey_.linkage.functions[function_].is_global ||
           std::ranges::any_of(functions, [&](const Function& caller) {
             return caller.untouchable && std::ranges::count(caller.callees, function_) > 0;
           });
  }

  void step_exit(RegSet results) {
    if (marks_.among(results).any() && (followed_ || returns_unseen())) escape_registers(results);
    has_changed_ |= exits_[function_].join(marks_.among(results));
  }

  [[nodiscard]] bool may_look_in_holder(const TypedCode& code) const {
    if (sources_.holders.empty()) return sources_.lookups.contains({function_, at_});
    const Type map = code.types_at(at_).regs[1];
    if (!map.is_exact(kind::kMap)) return map.may_be(kind::kMap | kind::kContext);
    return sources_.holders.contains(survey_.linkage.functions[function_].targets[map.value - 1].name);
  }

  /// Returns the arguments that a call may lend addresses in.
  RegSet lend(const Insn& call, const TypedCode& code) {
    const auto lent = survey_.lent[function_].find(call.ref);
    if (lent == survey_.lent[function_].end()) return 0;
    const TypeState types = code.types_at(at_);
    for (Reg reg = 1; reg <= kLastArgument; ++reg) {
      const Type address = types.regs[reg];
      if ((lent->second & reg_bit(reg)) == 0 || !address.may_be(kind::kStack)) continue;
      for (int byte = address.exact ? std::max(kStackSize + address.value, 0) : 0; byte < kStackSize; ++byte)
        escape(place_of_byte(byte));
    }
    return lent->second;
  }

  void step_call(const Insn& insn, const TypedCode& code) {
    const Environment& environment = code.environment();
    const RegSet arguments = arguments_of(insn, environment) | lend(insn, code);
    Marks result;
    if (const Prototype* prototype = prototype_of(insn)) {
      for (Reg reg = 1; reg <= prototype->last_register(); ++reg) pass(reg, helper_of(insn));
      result.value[0] = prototype->returns == Returns::MapValue && (marks_.map[1] || followed_ == at_);
      result.map[0] = prototype->returns == Returns::MapValue && may_look_in_holder(code);
    } else if (!followed_ && insn.ref != kNoRef && environment.reference(insn.ref).static_function) {
      const std::size_t callee = environment.reference(insn.ref).static_function.value();
      if (!survey_.typed[callee]) escape_registers(arguments);
      has_changed_ |= entries_[callee].join(marks_.among(arguments));
      result = exits_[callee];
    } else {
      escape_registers(arguments | reads(insn));
    }
    if (found_.contains({function_, at_, MapAccess::Update}) || (!updaters_.empty() && may_lead_to_update(insn))) {
      has_changed_ |= updaters_.insert(function_).second;
      marks_.stale = marks_.value;
    }
    if (followed_ &&
        (rival_calls_.contains(at_) || prototype_of(insn) == nullptr || insn == make_helper_call(kTailCallHelper)))
      marks_.stale = marks_.value;
    clear_written(insn);
    marks_.join(result);
  }

  void pass(Reg reg, const Helper& helper) {
    const Argument argument = helper.prototype.argument(reg);
    if (argument == Argument::Map && marks_.map[reg]) {
      if (helper.prototype.returns == Returns::MapValue) return note(MapAccess::Lookup);
      if (helper.has(Helper::kUpdatesMap)) return note(MapAccess::Update);
      if (helper.has(Helper::kKeepsMap)) return note(MapAccess::Read);
    }
    if (marks_.map[reg]) note(MapAccess::MapEscape);
    if (marks_.stale[reg]) note(MapAccess::StaleRead);
    if (!marks_.value[reg] || argument == Argument::Key || argument == Argument::Value || argument == Argument::Reads)
      return;
    note(argument == Argument::Fills || argument == Argument::Updates ? MapAccess::ValueWrite : MapAccess::ValueEscape);
  }

  const ObjectSurvey& survey_;
  const std::string& map_;
  const MapSources& sources_;
  /// The one lookup whose result is followed, if it is not the map that is, and its function's calls for that map.
  std::optional<Position> followed_;
  std::set<Position> rival_calls_;
  /// For each function, what its callers pass and what it returns.
  std::vector<Marks> entries_;
  std::vector<Marks> exits_;
  /// The functions during which the map may be updated.
  std::set<std::size_t> updaters_;
  /// By function, where it was needed.
  std::map<std::size_t, std::map<Position, Footprint>> narrowed_;
  bool has_changed_ = true;
  std::set<std::tuple<std::size_t, Position, MapAccess>> found_;

  std::size_t function_ = 0;
  Position at_ = 0;
  Marks marks_;
};

}  // namespace

std::string_view to_text(MapAccess access) {
  constexpr std::array kNames{"lookup", "update", "read", "value-write", "value-escape", "map-escape", "stale-read"};
  return kNames.at(static_cast<std::size_t>(access));
}

const AccessSite* MapUse::find(MapAccess access) const {
  const auto found = std::ranges::find(sites, access, &AccessSite::access);
  return found == sites.end() ? nullptr : &*found;
}

bool MapUse::is_read_only() const {
  return std::ranges::all_of(
      sites, [](const AccessSite& site) { return site.access == MapAccess::Lookup || site.access == MapAccess::Read; });
}

std::vector<AccessSite> find_access_sites(const ObjectSurvey& survey, const std::string& map,
                                          const MapSources& sources) {
  return MapTracker(survey, map, sources).sites();
}

std::set<MapAccess> accesses_through_result(const ObjectSurvey& survey, const MapUse& use, const AccessSite& lookup,
                                            const FlowEdges* edges) {
  return MapTracker(survey, use.definition.name, {}).accesses_from(use, lookup, edges);
}

}  // namespace bpftrim
