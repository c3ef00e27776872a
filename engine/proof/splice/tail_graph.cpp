#include "proof/splice/tail_graph.h"

#include <fmt/core.h>

#include <algorithm>

#include "bpf/helpers.h"
#include "bpf/loader_shapes.h"
#include "elf/environments.h"

namespace bpftrim {
namespace {

constexpr int kBeyondLimit = kTailCallLimit + 1;
constexpr Reg kArrayArgument = 2, kIndexArgument = 3;

int capped(int count) { return std::min(count, kBeyondLimit); }

/// Collects the low 32 bits that a register can hold before an instruction, by going back to what wrote it. Compilers
/// merge several calls with constant indices into one.
class ValueSearch {
 public:
  explicit ValueSearch(const TypedCode& code) : code_(code) {}

  std::optional<std::set<std::uint32_t>> values(Position at, Reg reg) {
    for (pending_ = {{at, reg}}; !pending_.empty();) {
      const auto place = pending_.back();
      pending_.pop_back();
      if (seen_.insert(place).second && !look_before(place.first, place.second)) return std::nullopt;
    }
    return values_;
  }

  /// Those of the values that the code spells out, as opposed to those that a mask allows.
  [[nodiscard]] const std::set<std::uint32_t>& constants() const { return constants_; }

 private:
  void add_constant(std::int64_t value) {
    values_.insert(static_cast<std::uint32_t>(value));
    constants_.insert(static_cast<std::uint32_t>(value));
  }

  bool look_before(Position at, Reg reg) {
    const Block& block = code_.graph()[code_.graph().block_at(at)];
    if (at != block.begin) return look_after(at - 1, reg);
    return at != 0 && std::ranges::all_of(block.predecessors, [&](BlockId id) {
             return !code_.graph()[id].rank || look_after(code_.graph()[id].end - 1, reg);
           });
  }

  bool look_after(Position at, Reg reg) {
    constexpr std::int64_t kWidestMask = 255;
    const Insn& insn = code_[at];
    if ((writes(insn) & reg_bit(reg)) == 0) {
      pending_.emplace_back(at, reg);
      return true;
    }
    if (is_placeholder(insn)) return false;
    TypeState types = code_.types_at(at);
    advance(types, insn, code_.footprint(at), code_.environment());
    if (types.regs[reg].is_exact(kind::kNumber)) {
      add_constant(types.regs[reg].value);
    } else if (insn.is(Alu::Mov) && insn.src != kNoReg) {
      pending_.emplace_back(at, insn.src);
    } else if (insn.ref == kNoRef && (insn.is(Alu::Mov) || insn.op == Op::LoadImm)) {
      add_constant(insn.imm);
    } else if (insn.is(Alu::And) && insn.src == kNoReg && insn.ref == kNoRef && 0 <= insn.imm &&
               insn.imm <= kWidestMask) {
      for (std::uint32_t value = 0; value <= insn.imm; ++value) values_.insert(value & insn.imm);
    } else {
      return false;
    }
    return true;
  }

  const TypedCode& code_;
  std::vector<std::pair<Position, Reg>> pending_;
  std::set<std::pair<Position, Reg>> seen_;
  std::set<std::uint32_t> values_;
  std::set<std::uint32_t> constants_;
};

}  // namespace

bool is_tail_call(const Insn& insn) { return insn == make_helper_call(kTailCallHelper); }

std::map<std::uint32_t, std::size_t> TailSite::initial_targets() const {
  if (array == nullptr) return {};
  std::map<std::uint32_t, std::size_t> targets = array->programs;
  if (indices) std::erase_if(targets, [&](const auto& slot) { return !indices->contains(slot.first); });
  return targets;
}

std::map<std::uint32_t, std::size_t> TailSite::fixed_targets() const {
  std::map<std::uint32_t, std::size_t> targets = initial_targets();
  std::erase_if(targets, [&](const auto& slot) { return array->is_replaceable(slot.first); });
  return targets;
}

bool TailSite::is_open() const {
  if (array == nullptr) return true;
  if (!indices) return array->has_open_slot();
  return std::ranges::any_of(*indices, [&](std::uint32_t index) { return array->is_open(index); });
}

bool TailSite::may_miss() const { return !indices || fixed_targets().size() < indices->size(); }

TailGraph::TailGraph(Object object, std::vector<ProgramArray> arrays, const std::set<std::string>& resizable_maps,
                     bool keeps_properties)
    : object_(std::move(object)), calls_(object_), arrays_(std::move(arrays)), sites_(object_.functions().size()) {
  Environments environments(object_, {.resizable_maps = resizable_maps});
  for (const Function& each : object_.functions()) {
    auto environment = std::make_shared<Environment>(environments.of(typed_.size()));
    typed_.push_back(each.untouchable ? nullptr : std::make_unique<TypedCode>(each.code, std::move(environment)));
    if (!each.untouchable) find_sites(typed_.size() - 1);
  }
  if (keeps_properties) find_properties();
  depths_ = all_depths(kBeyondLimit);
  known_depths_ = all_depths(0);
}

void TailGraph::find_sites(std::size_t function) {
  const TypedCode& code = typed(function);
  const CallAnchors without_tail_calls = calls_.from(function, code.code(), 0, make_helper_call(kTailCallHelper));
  for (Position at = 0; at < code.code().size(); ++at) {
    if (!is_tail_call(code[at])) continue;
    TailSite& site = sites_[function].emplace_back(TailSite{.at = at});
    if (!code.is_reachable(at)) continue;
    site.anchors_extension =
        calls_.is_within_global(function) || !without_tail_calls.includes(calls_.from(function, code.code(), at + 1));
    ValueSearch search(code);
    site.indices = search.values(at, kIndexArgument);
    const Type map = code.types_at(at).regs[kArrayArgument];
    if (!map.is_exact(kind::kMap)) continue;
    const std::string& name = code.environment().reference(map.value).name;
    if (std::ranges::count(arrays_, name, &ProgramArray::name) != 1) continue;
    ProgramArray& array = *std::ranges::find(arrays_, name, &ProgramArray::name);
    site.array = &array;
    // A call of a slot beyond the declared size is a sign that the application makes the array larger.
    if (!array.has_empty_slots && !search.constants().empty()) array.extend_to(*search.constants().rbegin());
  }
}

void TailGraph::find_properties() {
  PropertyFinder finder(object_.functions(), [&](std::size_t caller, const Insn& call) {
    return object_.callee_at(caller, call.origin).value_or(caller);
  });
  for (std::size_t program = 0; program < typed_.size(); ++program) {
    if (!function(program).is_program) continue;
    properties_[program] = finder.of(program);
    owners_[program].push_back(program);
    for (const std::size_t callee : subprograms(program)) owners_[callee].push_back(program);
    anchor_control_block(program);
  }
}

/// An extension may use `cb` only if the program does, or makes a tail call.
void TailGraph::anchor_control_block(std::size_t program) {
  const ProgramProperty control_block{ProgramProperty::Kind::ControlBlock};
  std::set<std::size_t> parts = subprograms(program);
  const auto is_global = [&](std::size_t part) { return calls_.is_within_global(part); };
  if (!control_block.counts_in(function(program).section) || std::ranges::none_of(parts, is_global)) return;
  const auto& passed = properties_.at(program).before_tail_calls;
  if (!passed || passed->contains(control_block)) return;
  parts.insert(program);
  for (const std::size_t part : parts) {
    for (TailSite& site : sites_[part]) site.anchors_extension = true;
  }
}

std::optional<std::string> TailGraph::added_property(std::size_t head, std::size_t target) const {
  if (target == head || !owners_.contains(head) || !properties_.contains(target)) return std::nullopt;
  for (const std::size_t owner : owners_.at(head)) {
    const auto& had = properties_.at(owner).before_tail_calls;
    if (!had || owner == target) continue;
    for (const auto& [property, amount] : properties_.at(target).most) {
      // The tail call itself has set the flag for `cb`.
      const bool is_had = property.kind == ProgramProperty::Kind::ControlBlock ||
                          (had->contains(property) && had->at(property) >= amount);
      if (is_had || !(property.counts_in(function(owner).section) || property.counts_in(function(target).section)))
        continue;
      return fmt::format("{}, which the kernel would then note of {}", property.describe(amount), function(owner).name);
    }
  }
  return std::nullopt;
}

const TailSite& TailGraph::site_at(std::size_t function, Position at) const {
  return *std::ranges::find(sites(function), at, &TailSite::at);
}

std::set<std::size_t> TailGraph::subprograms(std::size_t function) const {
  std::set<std::size_t> found;
  for (std::vector pending{function}; !pending.empty();) {
    const Function& caller = this->function(pending.back());
    pending.pop_back();
    std::ranges::copy_if(caller.callees, std::back_inserter(pending),
                         [&](std::size_t callee) { return found.insert(callee).second; });
  }
  return found;
}

bool TailGraph::subprograms_call(std::size_t function) const {
  return std::ranges::any_of(this->function(function).callees, [&](std::size_t callee) { return depth(callee) > 0; });
}

std::set<std::size_t> TailGraph::reach(std::size_t function, bool through_open_slots) const {
  std::set<std::size_t> found;
  std::vector pending{function};
  const auto add = [&](std::size_t next) {
    if (found.insert(next).second) pending.push_back(next);
  };
  while (!pending.empty()) {
    const std::size_t caller = pending.back();
    pending.pop_back();
    std::ranges::for_each(this->function(caller).callees, add);
    for (const TailSite& site : sites(caller)) {
      for (const auto& [slot, target] : site.initial_targets()) add(target);
    }
    if (!through_open_slots || (typed_[caller] && std::ranges::none_of(sites(caller), &TailSite::is_open))) continue;
    for (const ProgramArray& array : arrays_) {
      for (const auto& [slot, target] : array.programs) add(target);
    }
  }
  return found;
}

bool TailGraph::is_in_a_slot(std::size_t program) const {
  return std::ranges::any_of(arrays_, [&](const ProgramArray& array) {
    return std::ranges::any_of(array.programs, [&](const auto& slot) { return slot.second == program; });
  });
}

TailGraph::Attempts TailGraph::attempts(std::size_t function, const std::vector<int>& depths, int unknown) const {
  if (!typed_[function]) return {.most = unknown};
  const TypedCode& code = typed(function);
  Attempts result;
  std::vector<int> at_start(code.graph().blocks().size(), -1);
  at_start[0] = 0;
  code.graph().flow_forward(0, [&](BlockId id, auto again) {
    const Block& block = code.graph()[id];
    int count = at_start[id];
    for (Position at = block.body; at < block.end; ++at) {
      const auto callee = code[at].ref == kNoRef ? std::nullopt : object_.callee_at(function, code[at].origin);
      // A callback may run any number of times.
      if (callee && depths[*callee] > 0)
        count = code[at].op == Op::Call ? capped(count + depths[*callee]) : kBeyondLimit;
      result.most = std::max(result.most, count);
      if (!is_tail_call(code[at])) continue;
      const TailSite& site = site_at(function, at);
      result.before[at] = count;
      count = capped(count + 1);
      int after = site.is_open() ? unknown : 0;
      for (const auto& [slot, target] : site.fixed_targets()) after = std::max(after, depths[target]);
      result.most = std::max(result.most, capped(count + after));
      if (!site.may_miss()) return;
    }
    for (const BlockId next : block.successors()) {
      if (count <= at_start[next]) continue;
      at_start[next] = count;
      again(next);
    }
  });
  return result;
}

std::vector<int> TailGraph::all_depths(int unknown) const {
  std::vector<int> depths(typed_.size());
  for (bool grew = true; grew;) {
    grew = false;
    for (std::size_t function = 0; function < depths.size(); ++function) {
      const int most = attempts(function, depths, unknown).most;
      grew |= most > depths[function];
      depths[function] = most;
    }
  }
  return depths;
}

bool TailGraph::stays_within_limit(std::size_t function, const TailSite& site, std::size_t target) const {
  const std::map<Position, int> before = attempts(function, depths_, kBeyondLimit).before;
  const auto count = before.find(site.at);
  return count != before.end() && count->second + 1 + depth(target) <= kTailCallLimit;
}

}  // namespace bpftrim
