#include "driver/check/measure/guards.h"

#include <linux/bpf.h>

#include <algorithm>
#include <array>
#include <cstring>

#include "bpf/labels.h"
#include "bpf/semantics.h"
#include "elf/file/slot.h"
#include "elf/globals.h"
#include "kernel/adapt/unit.h"

namespace bpftrim {
namespace {

/// What a register or a stack slot holds. Where ways join, the later kind prevails, but for the last two.
struct Held {
  enum class Kind : std::uint8_t { Constant, Other, Address, Known };
  Kind kind = Kind::Other;
  std::uint64_t number = 0;
  /// For an address only its `place`.
  BranchGuard source;

  /// Returns whether it changed.
  bool join(const Held& other) {
    if (kind == Kind::Constant && other.kind == Kind::Constant && number != other.number) {
      kind = Kind::Other;
      return true;
    }
    if (kind >= std::min(other.kind, Kind::Address)) return false;
    *this = other;
    return true;
  }
};
using HeldKind = Held::Kind;

/// By register, and below zero by offset in the frame. What it lacks is `Other`.
using HeldState = std::map<int, Held>;

Held held_in(const HeldState& state, int place) {
  const auto found = state.find(place);
  return found == state.end() ? Held() : found->second;
}

class GuardFinder {
 public:
  GuardFinder(const Object& object, std::size_t function)
      : object_(object), function_(object.function(function)), unit_(make_unit(object, function)) {}

  FunctionGuards find() && {
    found_.callees.insert(function_.callees.begin(), function_.callees.end());
    for (const Unit::Link& link : unit_.functions) found_.callees.insert(link.target);
    for (std::uint64_t at = 0; at < unit_.code.size(); at += slot_at(unit_.code, at).size()) {
      if (const auto place = address_at(at)) found_.addresses.insert(*place);
    }
    const auto asks_kernel = [](const Reference& each) {
      return each.kind == RefKind::Core || each.kind == RefKind::Extern;
    };
    if (found_.addresses.empty() && std::ranges::none_of(function_.environment.references, asks_kernel))
      return std::move(found_);
    for (reach(0, {}); !pending_.empty();) follow(pending_.extract(pending_.begin()).value());
    return std::move(found_);
  }

 private:
  [[nodiscard]] std::optional<DataPlace> address_at(std::uint64_t at) const {
    const RawSlot slot = slot_at(unit_.code, at);
    const std::size_t map = static_cast<std::size_t>(slot.imm) - object_.maps().size();
    if (!slot.is_load_imm() || slot.source() != BPF_PSEUDO_MAP_IDX_VALUE || map >= object_.data_maps().size())
      return std::nullopt;
    return DataPlace(object_.data_maps()[map].section,
                     static_cast<std::uint32_t>(slot_at(unit_.code, at + kSlotSize).imm));
  }

  void reach(Position at, const HeldState& state) {
    auto [entry, has_changed] = entries_.try_emplace(at, state);
    for (auto& [place, held] : entry->second) has_changed |= held.join(held_in(state, place));
    for (const auto& [place, held] : state) {
      if (held.kind >= HeldKind::Address) has_changed |= entry->second.emplace(place, held).second;
    }
    if (has_changed) pending_.insert(at);
  }

  void follow(Position start) {
    HeldState state = entries_.at(start);
    for (Position at = start; at < function_.code.size(); ++at) {
      const Insn& insn = function_.code[at];
      if (insn.op == Op::Label && at != start) return reach(at, state);
      step(insn, state);
      if (const auto target = insn.has_target() ? labels_.find(insn.label) : std::nullopt) reach(*target, state);
      if (!insn.falls_through()) return;
    }
  }

  void step(const Insn& insn, HeldState& state) {
    const Held operand =
        insn.src == kNoReg ? Held{HeldKind::Constant, static_cast<std::uint64_t>(insn.imm)} : held_in(state, insn.src);
    Held result;
    int place = insn.dst;
    if (insn.op == Op::Branch) {
      note_branch(insn, held_in(state, insn.dst), operand);
    } else if (insn.op == Op::Store && insn.dst == kFramePointer && insn.off < 0) {
      state.erase(place = insn.off);
      result = operand;
    } else if (insn.ref != kNoRef && (insn.op == Op::LoadImm || insn.is(Alu::Mov))) {
      result = relocated(insn);
    } else if (insn.op == Op::LoadImm) {
      result = operand;
    } else if (insn.op == Op::Load) {
      result = insn.src == kFramePointer && insn.off < 0 ? held_in(state, insn.off) : loaded(insn, operand);
    } else if (insn.op == Op::Alu || insn.op == Op::Swap) {
      result = computed(insn, held_in(state, insn.dst), operand);
    }
    std::erase_if(state,
                  [&](const auto& entry) { return entry.first >= 0 && (writes(insn) & reg_bit(entry.first)) != 0; });
    if (result.kind != HeldKind::Other) state[place] = std::move(result);
  }

  [[nodiscard]] Held relocated(const Insn& insn) const {
    const Reference& reference = function_.environment.reference(insn.ref);
    if (reference.kind == RefKind::Core || reference.kind == RefKind::Extern)
      return {.kind = HeldKind::Known, .source = {.of_kernel = reference.name, .is_exact = false}};
    const std::optional<DataPlace> place = address_at(std::uint64_t{insn.origin} * kSlotSize);
    if (!place || !holds_settings(object_.image().sections[place->first])) return {};
    return {.kind = HeldKind::Address, .source = {.place = *place}};
  }

  Held loaded(const Insn& insn, Held base) {
    // That is the value of a `__kconfig` extern.
    if (base.kind == HeldKind::Known && base.source.of_kernel.starts_with("CONFIG_")) return base;
    if (base.kind == HeldKind::Known && base.source.of_kernel.starts_with("LINUX_")) return base;
    if (base.kind != HeldKind::Address) return {};
    const DataPlace place(base.source.place.first, base.source.place.second + insn.off);
    found_.loaded.insert(place);
    return {.kind = HeldKind::Known, .source = {.place = place, .operations = {{insn, 0}}}};
  }

  static Held computed(const Insn& insn, Held held, const Held& operand) {
    constexpr std::size_t kMostOperations = 8;
    if (insn.is(Alu::Mov)) return operand;
    if (insn.op == Op::Alu && is_move(insn.alu)) held = operand;
    const bool has_number = operand.kind == HeldKind::Constant && insn.ref == kNoRef;
    if (held.kind == HeldKind::Address && insn.is(Alu::Add) && has_number) {
      held.source.place.second += operand.number;
      return held;
    }
    if (held.kind == HeldKind::Constant && operand.kind == HeldKind::Known) {
      held = operand;
    } else if (held.kind != HeldKind::Known || (!has_number && operand.kind != HeldKind::Known)) {
      return {};
    }
    held.source.is_exact &= has_number && held.source.operations.size() < kMostOperations;
    if (held.source.is_exact) held.source.operations.emplace_back(insn, operand.number);
    return held;
  }

  void note_branch(Insn branch, const Held& left, const Held& right) {
    const bool is_swapped = left.kind != HeldKind::Known;
    const Held& bound = is_swapped ? left : right;
    if (is_swapped && right.kind != HeldKind::Known) return;
    if (is_swapped) branch.cond = mirrored(branch.cond);
    BranchGuard& guard = found_.guards[branch.origin] = (is_swapped ? right : left).source;
    guard.is_exact &= bound.kind == HeldKind::Constant;
    if (guard.is_exact) guard.operations.emplace_back(branch, bound.number);
  }

  const Object& object_;
  const Function& function_;
  Unit unit_;
  LabelTable labels_{function_.code};
  /// What is held at the start and at each label.
  std::map<Position, HeldState> entries_;
  std::set<Position> pending_;
  FunctionGuards found_;
};

}  // namespace

std::uint64_t BranchGuard::tested_value(ByteView section) const {
  ConcreteDomain numbers;
  std::uint64_t value = 0;
  for (const auto& [insn, operand] : operations) {
    if (insn.op == Op::Load && lies_within(place.second, insn.size, section.size())) {
      std::memcpy(&value, &section[place.second], insn.size);
      if (insn.sign_extends) value = sign_extend(numbers, value, insn.size);
    } else if (insn.op == Op::Alu || insn.op == Op::Swap) {
      value = compute(numbers, insn, value, operand);
    }
  }
  return value;
}

bool BranchGuard::jumps(ByteView section) const {
  ConcreteDomain numbers;
  return is_taken(numbers, operations.back().first, tested_value(section), operations.back().second) != 0;
}

const FunctionGuards& ObjectGuards::of(std::size_t function) {
  const auto [entry, is_new] = functions_.try_emplace(function);
  try {
    if (is_new) entry->second = GuardFinder(object_, function).find();
  } catch (const Refusal&) {
    entry->second = {};
  }
  return entry->second;
}

std::set<std::size_t> ObjectGuards::reach(std::size_t program) {
  std::set<std::size_t> seen;
  for (std::vector pending{program}; !pending.empty();) {
    const std::size_t function = pending.back();
    pending.pop_back();
    if (seen.insert(function).second) std::ranges::copy(of(function).callees, std::back_inserter(pending));
  }
  return seen;
}

}  // namespace bpftrim
