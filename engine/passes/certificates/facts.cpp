#include <algorithm>
#include <map>
#include <set>

#include "passes/certificates/certify.h"

// Infers the invariants that a step's proof needs, guided by counterexamples. It starts from no facts, adds one from
// the value analysis that rules out each counterexample, and then those that it follows from in earlier basic blocks.
// So a certificate holds only what it needs.

namespace bpftrim {
namespace {

constexpr Position kLongStretch = 64;

std::vector<Fact> bounds_of_pointer(Place place, const Value& value, const TypeState& types) {
  constexpr std::uint64_t kAll = ~std::uint64_t{0};
  constexpr std::uint64_t kLongestPacket = 1U << 20;
  if (value.nullness == Nullness::Null) return {{Fact::Kind::Bits, place, {}, kAll, 0}};
  if (value.nullness == Nullness::NotNull) return {{Fact::Kind::Range, place, {}, 1, kAll}};
  const Type type = place.is_register() ? types.regs[place.reg] : types.slots[place.begin / 8];
  if (type.kinds != kind::kPacket || value.number.umax > kLongestPacket) return {};
  return {{Fact::Kind::Range, place, {}, 0, kHighestPacketAddress + value.number.umax}};
}

std::vector<Fact> bounds_of(Place place, const Evaluator& known_there) {
  const Value value = known_there.state().read(place);
  if (value.nature == Nature::Pointer) return bounds_of_pointer(place, value, known_there.types());
  std::vector<Fact> facts;
  const Number& number = value.number;
  const std::uint64_t known = ~number.bits.unknown & size_mask(place.size);
  if (known != 0) facts.push_back({Fact::Kind::Bits, place, {}, known, number.bits.value});
  const Number by_bits = Number::of(number.bits);
  if (number.umin != by_bits.umin || number.umax != by_bits.umax)
    facts.push_back({Fact::Kind::Range, place, {}, number.umin, number.umax});
  if (number.smin < 0 && number.smax >= 0 && (number.smin != by_bits.smin || number.smax != by_bits.smax)) {
    facts.push_back({Fact::Kind::Range,
                     place,
                     {},
                     static_cast<std::uint64_t>(number.smin),
                     static_cast<std::uint64_t>(number.smax)});
  }
  return facts;
}

std::optional<Fact> offset_between(const State& state, Place place, Place other) {
  const Value a = state.read(place);
  const Value b = state.read(other);
  if (a.id != b.id) return std::nullopt;
  return Fact{Fact::Kind::Offset, place, other, a.delta - b.delta};
}

/// The places whose bounds, and whose equalities, something later relies on.
struct Needs {
  Places bounds;
  Places equalities;

  bool operator==(const Needs&) const = default;
  [[nodiscard]] bool is_empty() const { return bounds.empty() && equalities.empty(); }

  void step_back(const Insn& insn, const Footprint& footprint) {
    const bool gives_bounds = take_outputs(bounds, insn, footprint);
    const bool gives_equality = take_outputs(equalities, insn, footprint);
    const bool is_plain_copy =
        insn.size == 8 && (insn.op != Op::Alu || insn.is_copy() || (insn.is(Alu::Add) && insn.src == kNoReg));
    if (gives_equality) add_inputs(equalities, insn, footprint);
    if (gives_bounds || (gives_equality && !is_plain_copy)) add_inputs(bounds, insn, footprint);
  }

  /// A branch bounds its operands, and through them their copies.
  void step_back_over(const Insn& branch, const State& state) {
    for (const Place place : Places(bounds)) {
      for (const Reg reg : {branch.dst, branch.src}) {
        if (reg == kNoReg || state.read(place).id != state.regs[reg].id) continue;
        add_registers(bounds, reads(branch));
        if (place.reg != reg) equalities.insert({place, {reg}});
      }
    }
  }
};

/// Adds, at the cuts before a cut, the facts from which those at that cut follow.
class FactWriter {
 public:
  FactWriter(const View& view, Certificate& certificate) : view_(view), certificate_(certificate) {}

  void support(Position cut) {
    for (const Fact& fact : certificate_[cut].facts) {
      if (fact.kind == Fact::Kind::Offset) {
        needs_[cut].equalities.insert({fact.place, fact.other});
      } else {
        needs_[cut].bounds.insert(fact.place);
      }
    }
    for (pending_.insert(cut); !pending_.empty();) {
      const Position at = pending_.extract(pending_.begin()).value();
      if (const Needs needs = needs_[at]; !needs.is_empty()) walk_back(at, needs);
    }
  }

 private:
  /// From the point `at` to each cut that leads there.
  void walk_back(Position at, const Needs& needs) {
    const Block& block = view_.block_at(at);
    if (at != block.body) {
      pass(at - 1, needs);
      return;
    }
    for (const BlockId from : block.predecessors) {
      if (view_.graph()[from].rank) pass(view_.graph()[from].end - 1, needs);
    }
  }

  void pass(Position at, Needs needs) {
    for (const Position last = at;; --at) {
      if (view_[at].op == Op::Branch) needs.step_back_over(view_[at], view_.truth().at(at).state());
      needs.step_back(view_[at], view_.typed().footprint(at));
      // A long block gets cuts of its own, so that neither the execution nor the formula grows with it.
      if (at - view_.block_at(at).body > kLongStretch && (needs.is_empty() || last - at > kLongStretch))
        certificate_[at];
      if (needs.is_empty()) return;
      if (is_cut(view_, certificate_, at)) break;
      if (view_.block_at(at).body != at) continue;
      if (--detours_left_ > 0) walk_back(at, needs);
      return;
    }
    arrive(at, needs);
  }

  void arrive(Position cut, const Needs& incoming) {
    const Evaluator evaluator = view_.truth().at(cut);
    const State& state = evaluator.state();
    Needs& known = needs_[cut];
    const Needs before = known;
    std::vector<Fact> facts;
    for (const Place place : incoming.bounds) {
      const std::vector<Fact> bounds = bounds_of(place, evaluator);
      if (!bounds.empty()) known.bounds.insert(place);
      std::ranges::copy(bounds, std::back_inserter(facts));
    }
    for (auto place = incoming.equalities.begin(); place != incoming.equalities.end(); ++place) {
      for (auto other = incoming.equalities.begin(); other != place; ++other) {
        const auto fact = offset_between(state, *place, *other);
        if (!fact) continue;
        facts.push_back(*fact);
        known.equalities.insert({*place, *other});
        break;
      }
    }
    for (const Fact& fact : facts) {
      std::vector<Fact>& listed = certificate_[cut].facts;
      if (std::ranges::find(listed, fact) == listed.end()) listed.push_back(fact);
    }
    if (known != before) pending_.insert(cut);
  }

  const View& view_;
  Certificate& certificate_;
  /// Bounds the walks through blocks that are no cuts.
  int detours_left_ = 256;
  std::map<Position, Needs> needs_;
  std::set<Position, std::greater<>> pending_;
};

struct CounterexampleMachine : ConcreteDomain {
  const Counterexample& state;

  [[nodiscard]] Word read(Place place) const {
    if (place.is_register()) return state.registers[place.reg];
    return state.slots[place.begin / 8] >> (place.begin % 8 * 8) & size_mask(place.size);
  }
};

}  // namespace

void add_registers(Places& places, RegSet registers) {
  for (Reg reg = 0; reg < kRegisterCount; ++reg) {
    if ((registers & reg_bit(reg)) != 0) places.insert({reg});
  }
}

bool take_outputs(Places& places, const Insn& insn, const Footprint& footprint) {
  bool wrote = std::erase_if(places, [&](Place place) { return (writes(insn) & reg_bit(place.reg)) != 0; }) > 0;
  if (insn.op != Op::Store || footprint.space != Space::Stack) return wrote;
  const Place stored = footprint.place();
  for (const Place place : places) wrote |= !place.is_register() && overlap(place, stored);
  std::erase_if(places, [&](Place place) { return !place.is_register() && (place.bytes() & ~stored.bytes()).none(); });
  return wrote;
}

void add_inputs(Places& places, const Insn& insn, const Footprint& footprint) {
  if (insn.op == Op::Alu || insn.op == Op::Swap) add_registers(places, reads(insn));
  if (footprint.space == Space::Stack && insn.op == Op::Store) add_registers(places, reg_bit(insn.src));
  if (footprint.space == Space::Stack && insn.op == Op::Load) places.insert(footprint.place());
}

Places places_in(const View& view, const Substitution& change) {
  Places places;
  for (const CodeView code :
       {CodeView(view.code()).subspan(change.begin, change.end - change.begin), change.replacement}) {
    TypeState types = view.typed().types_at(change.begin);
    for (const Insn& insn : code) {
      const Footprint footprint = footprint_of(insn, types, view.typed().environment());
      add_registers(places, footprint.registers | reg_bit(insn.dst));
      if (footprint.space == Space::Stack) places.insert(footprint.place());
      advance(types, insn, footprint, view.typed().environment());
    }
  }
  return places;
}

std::vector<Fact> facts_about(const View& view, Position cut, const Places& places) {
  const Evaluator start = view.truth().at(cut);
  std::vector<Fact> facts;
  for (auto place = places.begin(); place != places.end(); ++place) {
    for (auto other = places.begin(); other != place; ++other) {
      if (const auto fact = offset_between(start.state(), *place, *other)) facts.push_back(*fact);
    }
  }
  for (const Place place : places) std::ranges::copy(bounds_of(place, start), std::back_inserter(facts));
  return facts;
}

std::optional<Failure> find_facts(const View& view, Checker checker, Position cut, const Places& places, Step& step) {
  std::optional<std::vector<Fact>> known;
  while (auto failure = checker.probe(view.typed(), step, cut)) {
    const auto* counterexample = std::get_if<Counterexample>(&*failure);
    if (counterexample == nullptr) return failure;
    if (!known) known = facts_about(view, cut, places);
    const CounterexampleMachine machine{{}, *counterexample};
    const auto violated = std::ranges::find_if(*known, [&](const Fact& fact) { return holds(machine, fact) == 0; });
    if (violated == known->end()) return failure;
    step.certificate[cut].facts.push_back(*violated);
    known->erase(violated);
  }
  if (!known) return std::nullopt;

  // An early fact may have been chosen by chance.
  std::vector<Fact>& facts = step.certificate[cut].facts;
  for (std::size_t i = facts.size() - 1; i-- > 0;) {
    const Fact doubtful = facts[i];
    facts.erase(facts.begin() + i);
    if (checker.probe(view.typed(), step, cut)) facts.insert(facts.begin() + i, doubtful);
  }
  FactWriter(view, step.certificate).support(cut);
  return std::nullopt;
}

}  // namespace bpftrim
