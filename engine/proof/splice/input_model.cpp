#include "proof/splice/input_model.h"

#include <linux/bpf.h>

#include <algorithm>
#include <cstddef>

#include "bpf/helpers.h"
#include "bpf/loader_shapes.h"
#include "proof/step/memory.h"

namespace bpftrim {
namespace {

constexpr unsigned kPacketBytes = 1, kContextFields = 2, kPacketPlace = 4, kAllInputs = 7;
/// Larger terms are forgotten, so that Z3 decides every question at once.
constexpr std::size_t kLargestTerm = 120;
/// Like the verifier, the model takes it that no packet lies this close to the end of the address space.
constexpr std::uint64_t kLargestPacket = 1 << 17;

std::int16_t start_offset(Hook hook) { return hook == Hook::Xdp ? offsetof(xdp_md, data) : offsetof(__sk_buff, data); }

/// The variable of a context load. Its lowest bit says whether it is one of the packet's pointers.
std::uint64_t field_name(std::int16_t offset, std::uint8_t size, bool is_pointer) {
  return std::uint64_t{static_cast<std::uint16_t>(offset)} << 8 | size << 1 | (is_pointer ? 1 : 0);
}

}  // namespace

std::optional<Term> InputFacts::value(Place place) const {
  const auto found = values.find(place);
  return found == values.end() ? std::nullopt : std::optional(found->second);
}

void InputFacts::set(Place place, std::optional<Term> term) {
  values.erase(place);
  if (term) values.emplace(place, *term);
}

bool InputFacts::join(const InputFacts& other) {
  return std::erase_if(values, [&](const auto& entry) { return other.value(entry.first) != entry.second; }) +
             std::erase_if(truths, [&](Term truth) { return !other.truths.contains(truth); }) >
         0;
}

InputModel::InputModel(const TypedCode& code, std::optional<Place> spare, Solver& solver)
    : code_(code),
      spare_(spare),
      solver_(solver),
      has_packet_(code.environment().hook == Hook::Xdp || code.environment().hook == Hook::SocketBuffer),
      start_(terms_.variable(field_name(start_offset(code.environment().hook), 4, true))),
      // In both contexts, data_end follows data.
      end_(terms_.variable(field_name(static_cast<std::int16_t>(start_offset(code.environment().hook) + 4), 4, true))) {
}

bool InputModel::is_opaque(Position at) const {
  return is_placeholder(code_[at]) || (code_[at].op == Op::Alu && code_.footprint(at).is_wide);
}

bool InputModel::is_private(Position at) const {
  const Insn& insn = code_[at];
  const Space space = code_.footprint(at).space;
  if (insn.ref != kNoRef) return insn.op == Op::LoadImm && code_.environment().reference(insn.ref).kind == RefKind::Map;
  if (is_opaque(at)) return false;
  switch (insn.op) {
    case Op::Label:
    case Op::Alu:
    case Op::Swap:
    case Op::LoadImm: return true;
    case Op::Load: return space == Space::Stack || space == Space::Packet || space == Space::Context;
    case Op::Store: return space == Space::Stack;
    default: return false;
  }
}

bool InputModel::loads_packet_start(Position at) const {
  const Insn& insn = code_[at];
  return has_packet_ && code_.footprint(at).space == Space::Context &&
         insn == make_load(4, insn.dst, insn.src, start_offset(code_.environment().hook));
}

const InputModel::Makeup& InputModel::makeup_of(Term term) {
  if (const auto known = makeups_.find(term); known != makeups_.end()) return known->second;
  const Node node = terms_[term];
  Makeup makeup;
  if (node.kind == Node::Kind::Variable) {
    makeup = {(node.value & 1) != 0 ? kPacketPlace : kContextFields, 1, {term}};
  } else if (node.kind == Node::Kind::Byte) {
    makeup = {kPacketBytes | makeup_of(node.args[0]).inputs, 1, {term}};
  } else {
    for (const Term argument : std::span(node.args).first(node.arity)) {
      const Makeup& part = makeup_of(argument);
      makeup.inputs |= part.inputs;
      makeup.size += part.size;
      makeup.unknowns.insert(part.unknowns.begin(), part.unknowns.end());
    }
    if (node.kind == Node::Kind::Apply && node.prim >= Prim::Mul && node.prim <= Prim::SRem)
      makeup.size += kLargestTerm;
  }
  return makeups_[term] = std::move(makeup);
}

Term InputModel::context_field(const Insn& load) {
  const Hook hook = code_.environment().hook;
  return terms_.variable(
      field_name(load.off, load.size, has_packet_ && may_load_packet_pointer(load, {kind::kContext}, hook)));
}

std::optional<Term> InputModel::operand(const InputFacts& facts, const Insn& insn) {
  if (is_placeholder(insn)) return std::nullopt;
  return insn.src == kNoReg ? terms_.constant(insn.imm) : facts.value({insn.src});
}

std::optional<Term> InputModel::result_of(const InputFacts& facts, Position at) {
  const Insn& insn = code_[at];
  const Footprint& footprint = code_.footprint(at);
  if (insn.ref != kNoRef || insn.sign_extends || is_opaque(at)) return std::nullopt;
  if (insn.op == Op::LoadImm) return terms_.constant(insn.imm);
  const std::optional<Term> source = operand(facts, insn);
  if (insn.op == Op::Alu || insn.op == Op::Swap) {
    const std::optional<Term> dst = insn.op == Op::Alu && is_move(insn.alu) ? source : facts.value({insn.dst});
    return dst && source ? std::optional(compute(terms_, insn, *dst, *source)) : std::nullopt;
  }
  if (insn.op != Op::Load) return std::nullopt;
  if (footprint.space == Space::Context) return context_field(insn);
  if (footprint.space == Space::Stack) return facts.value(footprint.place());
  if (footprint.space != Space::Packet || !source) return std::nullopt;
  return SymbolicMemory().load(terms_, terms_.apply(Prim::Add, *source, terms_.constant(insn.off)), insn.size);
}

unsigned InputModel::inputs_changed_by(Position at) const {
  const Insn& insn = code_[at];
  if (insn.op == Op::Call) return helper_of(insn).has(Helper::kKeepsInputs) ? 0 : kAllInputs;
  if (insn.op != Op::Store && insn.op != Op::Atomic) return 0;
  switch (code_.footprint(at).space) {
    case Space::Stack:
    case Space::Shared: return 0;
    case Space::Packet: return kPacketBytes;
    case Space::Context: return kContextFields;
    default: return kPacketBytes | kContextFields;
  }
}

bool InputModel::run(InputFacts& facts, Position at) {
  const Insn& insn = code_[at];
  const Footprint& footprint = code_.footprint(at);
  const std::optional<Term> result = result_of(facts, at);
  for (Reg reg = 0; reg < kRegisterCount; ++reg) {
    if ((writes(insn) & reg_bit(reg)) != 0) facts.set({reg}, std::nullopt);
  }
  if (result && makeup_of(*result).size <= kLargestTerm) facts.set({insn.dst}, result);
  for (const StackSpan& span : footprint.spans()) {
    if (span.use == StackSpan::Use::Read) continue;
    std::erase_if(facts.values, [&](const auto& entry) {
      return entry.first != spare_ && (entry.first.bytes() & span.bytes()).any();
    });
  }
  if (insn.op == Op::Store && footprint.space == Space::Stack && insn.size == 8)
    facts.set(footprint.place(), operand(facts, insn));

  const unsigned changed = inputs_changed_by(at);
  if (changed == 0) return false;
  std::erase_if(facts.values, [&](const auto& entry) { return (makeup_of(entry.second).inputs & changed) != 0; });
  std::erase_if(facts.truths, [&](Term truth) { return (makeup_of(truth).inputs & changed) != 0; });
  return (changed & kPacketPlace) != 0;
}

std::optional<Term> InputModel::condition_of(const InputFacts& facts, const Insn& branch) {
  if (branch.op != Op::Branch || branch.ref != kNoRef) return std::nullopt;
  const std::optional<Term> left = facts.value({branch.dst});
  const std::optional<Term> right = operand(facts, branch);
  return left && right ? std::optional(is_taken(terms_, branch, *left, *right)) : std::nullopt;
}

void InputModel::assume(InputFacts& facts, const Insn& branch, bool taken) {
  const std::optional<Term> condition = condition_of(facts, branch);
  if (condition && !is_constant(*condition)) facts.truths.insert(taken ? *condition : terms_.negate(*condition));
}

std::optional<bool> InputModel::decide(const InputFacts& facts, const Insn& branch) {
  const std::optional<Term> condition = condition_of(facts, branch);
  if (!condition) return std::nullopt;
  if (const auto value = terms_.constant_value(*condition)) return *value != 0;
  if (facts.truths.contains(*condition)) return true;
  if (facts.truths.contains(terms_.negate(*condition))) return false;

  const std::set<Term>& unknowns = makeup_of(*condition).unknowns;
  Term given = Terms::kTrue;
  for (const Term truth : facts.truths) {
    const std::set<Term>& its = makeup_of(truth).unknowns;
    if (std::ranges::find_first_of(its, unknowns) != its.end()) given = terms_.both(given, truth);
  }
  if (given == Terms::kTrue) return std::nullopt;
  const auto [entry, is_new] = decisions_.try_emplace({given, *condition});
  if (!is_new) return entry->second;
  given = terms_.both(given, terms_.apply(Prim::ULt, start_, terms_.constant(-kLargestPacket)));
  const auto is_impossible = [&](Term term) {
    return solver_.satisfy(terms_, terms_.both(given, term)).satisfiable == Satisfiable::No;
  };
  if (is_impossible(*condition)) return entry->second = false;
  if (is_impossible(terms_.negate(*condition))) return entry->second = true;
  return std::nullopt;
}

}  // namespace bpftrim
