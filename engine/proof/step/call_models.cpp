// Calls that are more than events. In the proof of a call step, a path forks at each call that has a model. Where the
// model covers the call, it runs as the loads and stores that it stands for, and raises no event. Elsewhere it is an
// event as ever. Both versions fork alike, so this is proved to be the call alone:
//
//       r0 = data + 38
//       if data_end >= r0 goto L1
//       call skb_load_bytes           covered or not, it is the old code's call
//       goto L2
//   L1: r1 = *(u32 *)(r0 - 4)         the old code's call is covered here, and reads these very bytes
//       *(u32 *)(r10 - 8) = r1
//       r0 = 0
//   L2:
//
// For that the start and the end of the packet are unknowns of the state, which any event that reaches memory renews.
// The others are functions that hold for a whole run: the answer of a helper with `Effect::Fixed`, and the value of a
// key in an array. Each is an unknown that is named by the terms of its arguments. Equal arguments with other terms
// then give unrelated results, which only proves less.

#include "proof/step/call_models.h"

#include <linux/bpf.h>

#include <algorithm>

#include "bpf/helper_models.h"
#include "proof/step/machine.h"

namespace bpftrim {
namespace {

using Model = Helper::Model;
using unknown::Family;

constexpr int kArrayIndexSize = 4;

std::optional<int> exact_number(Type type) {
  return type.is_exact(kind::kNumber) ? std::optional(type.value) : std::nullopt;
}

std::optional<int> buffer_size_in(Type type) {
  const std::optional<int> size = exact_number(type);
  return size > 0 && size <= kLongestModelledBuffer ? size : std::nullopt;
}

bool points_to_shared(Type pointer) { return (pointer.kinds & kind::kPointers) == kind::kShared; }

const Reference* map_in(const TypeState& types, const Environment& environment) {
  return types.regs[1].is_exact(kind::kMap) ? &environment.reference(types.regs[1].value) : nullptr;
}

}  // namespace

std::optional<int> buffer_in_frame(Type pointer, int size) {
  const std::int64_t begin = std::int64_t{kStackSize} + pointer.value;
  return pointer.is_exact(kind::kStack) && begin >= 0 && begin + size <= kStackSize ? std::optional<int>(begin)
                                                                                    : std::nullopt;
}

std::optional<int> packet_model_size(const Helper& helper, const TypeState& types, const Environment& environment) {
  const bool is_for_xdp = helper.id == BPF_FUNC_xdp_load_bytes || helper.id == BPF_FUNC_xdp_store_bytes;
  if (!is_packet_model(helper.model) || !environment.has_packet_access ||
      is_for_xdp != (environment.hook == Hook::Xdp) || types.regs[1] != Type{.kinds = kind::kContext}) {
    return std::nullopt;
  }
  if (helper.model == Model::PullsPacket) return 0;
  if (helper.model == Model::ReplacesChecksum) return exact_number(types.regs[5]);
  const std::optional<int> size = buffer_size_in(types.regs[4]);
  if (!size || buffer_in_frame(types.regs[3], *size)) return size;
  const bool is_one_word = *size == 1 || *size == 2 || *size == 4;
  return helper.model == Model::StoresPacket && is_one_word && points_to_shared(types.regs[3]) ? size : std::nullopt;
}

bool needs_own_packet(const Helper& helper) {
  return is_packet_model(helper.model) && helper.has(Helper::kChangesPacket);
}

std::optional<int> summed_size(const TypeState& types) {
  const std::optional<int> size = buffer_size_in(types.regs[4]);
  if (!size || *size % 4 != 0 || exact_number(types.regs[2]) != 0) return std::nullopt;
  return types.regs[3].kinds == kind::kPacket || buffer_in_frame(types.regs[3], *size) ? size : std::nullopt;
}

std::optional<int> size_of_update_in_place(const TypeState& types, const Environment& environment) {
  const Reference* map = map_in(types, environment);
  if (map == nullptr || map->map.type != BPF_MAP_TYPE_PERCPU_ARRAY || !map->has_unmanaged_values) return std::nullopt;
  const std::optional<int> flags = exact_number(types.regs[4]);
  const auto size = static_cast<int>(std::min<std::uint32_t>(map->map.value_size, kStackSize));
  if ((flags != BPF_ANY && flags != BPF_EXIST) || size == 0 || size > kLongestModelledBuffer) return std::nullopt;
  return buffer_in_frame(types.regs[2], kArrayIndexSize) && buffer_in_frame(types.regs[3], size) ? std::optional(size)
                                                                                                 : std::nullopt;
}

bool may_be_widened(const TypedCode& code, const TypeState& types) {
  const std::optional<int> size = size_of_update_in_place(types, code.environment());
  if (!size) return false;
  StackSet unread = types.stored;
  for (Position at = 0; at < code.code().size(); ++at) {
    for (const StackSpan& span : code.footprint(at).spans()) {
      if (span.use != StackSpan::Use::Overwrite && !span.vague) unread &= ~span.bytes();
    }
  }
  const int end = buffer_in_frame(types.regs[3], *size).value() + *size;
  for (int byte = end; byte < std::min(end + 8, kStackSize); ++byte) {
    if (types.stored[byte]) return unread[byte];
  }
  return false;
}

bool only_reads(const Insn& call, const TypeState& types, const Environment& environment) {
  const Helper& helper = helper_of(call);
  if (helper.model == Model::LooksUp) {
    // A hit in an LRU map counts as a use.
    const Reference* map = map_in(types, environment);
    return map != nullptr && has_plain_values(map->map.type) && !evicts_entries(map->map.type);
  }
  for (Reg reg = 1; reg <= helper.prototype.last_register(); ++reg) {
    const Argument argument = helper.prototype.argument(reg);
    if (argument != Argument::Fills && argument != Argument::Updates) continue;
    const std::optional<int> size = exact_number(types.regs.at(reg + 1));
    if (size < 0 || !buffer_in_frame(types.regs[reg], *size)) return false;
  }
  return helper.has(Helper::kOnlyReads);
}

// Types hold of the old code's state, so a map that they name has been loaded on each way here.
void SymbolicMachine::admit_models(bool writes_packet) {
  admits_models_ = true;
  may_write_packet_ = writes_packet;
  if (reads_directly_) kernel_epochs_ = std::make_shared<decltype(kernel_epochs_)::element_type>();
  for (Reg reg = 0; reg < kFramePointer; ++reg) {
    const Insn load{.op = Op::LoadImm, .ref = static_cast<RefId>(types_.regs[reg].value)};
    if (types_.regs[reg].is_exact(kind::kMap) && loads_address(load, *environment_))
      set(reg, addresses_.emplace_back(address(load)));
  }
}

// A guard tests that an offset equals its masked copy. With one term for both, the addresses of the two versions are
// the same terms, which spares the solver each pair of bytes.
void SymbolicMachine::unify_by(Term truth) {
  const Node test = (*terms_)[truth];
  if (test.kind != Node::Kind::Apply || test.prim != Prim::Eq || test.args[1] != constant(0)) return;
  const Node difference = (*terms_)[test.args[0]];
  if (difference.kind != Node::Kind::Apply || difference.prim != Prim::Xor) return;
  const auto [older, newer] = std::minmax(difference.args[0], difference.args[1]);
  std::replace(regs_.begin(), regs_.begin() + kFramePointer, newer, older);
}

Term SymbolicMachine::fixed_answer(std::uint64_t helper) const {
  return terms_->variable(unknown::name(Family::FixedAnswer, 0, helper));
}

Term SymbolicMachine::unseen_word() { return terms_->variable(unknown::name(Family::Unseen, 0, unseen_words_++)); }

Term SymbolicMachine::packet_start(Term context) const {
  const std::uint64_t packet = std::uint64_t{packet_epoch_} << 32 | static_cast<std::uint64_t>(context);
  const Term start = terms_->variable(unknown::name(Family::PacketBound, 0, packet));
  const Term highest = constant(kHighestPacketAddress);
  return select(apply(Prim::ULt, highest, start), highest, start);
}

Term SymbolicMachine::packet_end(Term context) const {
  const std::uint64_t packet = std::uint64_t{packet_epoch_} << 32 | static_cast<std::uint64_t>(context);
  const Term length = zero_extend(*terms_, terms_->variable(unknown::name(Family::PacketBound, 1, packet)), 4);
  return apply(Prim::Add, packet_start(context), length);
}

// In the form that code gives it, so that the solver need not compare two sums.
Term SymbolicMachine::packet_address(Term offset) const {
  const auto [variable, fixed] = terms_->split_sum(offset);
  return apply(Prim::Add, apply(Prim::Add, packet_start(get(1)), variable), constant(fixed));
}

Term SymbolicMachine::is_linear(Term end) const {
  return terms_->negate(apply(Prim::ULt, packet_end(get(1)), packet_address(end)));
}

bool SymbolicMachine::run_packet_bound_load(const Insn& load) {
  const PacketFields fields = packet_fields_of(environment_->hook);
  if (!admits_models_ || !environment_->has_packet_access || load.sign_extends ||
      !loads_packet_pointer(load, footprint_, environment_->hook) ||
      (load.off != fields.start && load.off != fields.end)) {
    return false;
  }
  set(load.dst, load.off == fields.start ? packet_start(get(load.src)) : packet_end(get(load.src)));
  return true;
}

Term SymbolicMachine::load_packet(Term offset, int size) { return packet_.load(*terms_, packet_address(offset), size); }

void SymbolicMachine::store_packet(Term offset, int size, Term value) {
  packet_.store(*terms_, packet_address(offset), size, value);
  renew_kernel_memory(packet_address(offset), size, value);
}

Term SymbolicMachine::load_buffer(Reg reg, int index, int size) {
  if (const auto begin = buffer_in_frame(types_.regs[reg], index + size))
    return stack_.load(*terms_, *begin + index, size);
  if (!points_to_shared(types_.regs[reg]))
    return packet_.load(*terms_, apply(Prim::Add, get(reg), constant(index)), size);
  // The kernel's `memcpy` may read it in one access, which is made for the first byte.
  if (index == 0) shared_buffer_ = load_shared(get(reg), types_.regs[reg + 1].value);
  return zero_extend(*this, apply(Prim::LShr, shared_buffer_, constant(8 * index)), size);
}

void SymbolicMachine::store_buffer(Reg reg, int index, int size, Term value) {
  stack_.store(buffer_in_frame(types_.regs[reg], index + size).value() + index, size, value);
}

std::optional<Term> SymbolicMachine::array_value() {
  const Reference* map = map_in(types_, *environment_);
  if (map == nullptr || !is_plain_array(map->map.type) || !buffer_in_frame(types_.regs[2], kArrayIndexSize) ||
      types_.regs[1].value > 0xffff) {
    return std::nullopt;
  }
  const auto key = static_cast<std::uint64_t>(load_buffer(2, 0, kArrayIndexSize));
  return terms_->variable(
      unknown::name(Family::ArrayValue, 0, std::uint64_t{static_cast<RefId>(types_.regs[1].value)} << 32 | key));
}

Term SymbolicMachine::is_modelled(const Insn& call) {
  const Helper& helper = helper_of(call);
  const auto truth = [](bool is_true) { return is_true ? Terms::kTrue : Terms::kFalse; };
  if (!admits_models_) return Terms::kFalse;
  if (is_direct_read(call)) return Terms::kTrue;
  if (const auto size = packet_model_size(helper, types_, *environment_))
    return needs_own_packet(helper) && !may_write_packet_ ? Terms::kFalse : packet_model_covers(*this, helper, *size);
  switch (helper.model) {
    case Model::SumsWords: return truth(summed_size(types_).has_value());
    case Model::LooksUp: return truth(array_value().has_value());
    case Model::UpdatesMap: {
      const std::optional<Term> value = size_of_update_in_place(types_, *environment_) ? array_value() : std::nullopt;
      return terms_->negate(terms_->equal(value.value_or(Terms::kFalse), Terms::kFalse));
    }
    default: return truth(helper.effect == Helper::Effect::Fixed);
  }
}

Term SymbolicMachine::run_word_sum() {
  const Term sum = sum_of_words(*this, summed_size(types_).value());
  const Term any = zero_extend(*this, unseen_word(), 4);
  return select(terms_->equal(folded_sum(*this, any), sum), any, sum);
}

// The kernel copies with `memcpy`, which promises no order or width. These are among those that it may take.
void SymbolicMachine::run_update_in_place() {
  const Term value = array_value().value();
  const int size = size_of_update_in_place(types_, *environment_).value();
  const int begin = buffer_in_frame(types_.regs[3], size).value();
  for (int done = 0, piece = 0; done < size; done += piece) {
    piece = widest_piece(done | (begin + done), size - done);
    store_shared(apply(Prim::Add, value, constant(done)), piece, load_buffer(3, done, piece));
  }
}

Term SymbolicMachine::run_model(const Helper& helper) {
  if (helper.effect == Helper::Effect::Fixed) return fixed_answer(helper.id);
  switch (helper.model) {
    case Model::SumsWords: return run_word_sum();
    case Model::LooksUp: return array_value().value();
    case Model::UpdatesMap: run_update_in_place(); break;
    default: run_packet_model(*this, helper, packet_model_size(helper, types_, *environment_).value());
  }
  return constant(0);
}

void SymbolicMachine::return_from(const Insn& call, Term result) {
  set(0, result);
  for (Reg reg = 1; reg <= kLastArgument; ++reg) set(reg, unseen_word());
  context_loads_.clear();
  advance(types_, call, footprint_, *environment_);
}

void SymbolicMachine::run_modelled(const Insn& call) {
  footprint_ = footprint_of(call, types_, *environment_);
  return_from(call, is_direct_read(call) ? run_direct_read(call) : run_model(helper_of(call)));
}

void SymbolicMachine::run_unseen(const Insn& call) {
  footprint_ = footprint_of(call, types_, *environment_);
  for (const StackSpan& span : footprint_.spans()) {
    for (int slot = span.begin / 8; span.use != StackSpan::Use::Read && slot * 8 < span.begin + span.size; ++slot)
      stack_.set_slot(slot, unseen_word(), span.bytes());
  }
  return_from(call, unseen_word());
}

}  // namespace bpftrim
