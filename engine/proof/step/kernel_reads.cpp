// The model of kernel memory, for call steps under `Rules::direct_reads`. A word of it is an unknown that is named by
// its address and its width, and is zero if it cannot be read. It keeps its value until the program stores outside its
// frame or makes a call that may act. `probe_read_kernel` copies such words, and a protected load gives one:
//
//       old                  new
//       r1 = r10 - 8         r1 = r3
//       r2 = 4               r2 = 0 @type
//       call 113             call @bpf_rdonly_cast       r0 = r3 + tag
//                            r1 = *(u32 *)(r0 + 0)       the word of 4 bytes at r0 - tag
//                            *(u32 *)(r10 - 8) = r1
//
// Neither raises an event, so a step may also leave out a read, or move it. The helper's error code is an unknown that
// no load gives, so a call must stay if that is used.
//
// At run time the tag is zero. Here it is an unknown, so that a pointer from the cast equals no other value. A step can
// then neither load through the bare address, nor use the pointer as a number. The number of the type and the load-time
// test are unknowns too, and so both ways of the test are proved.

#include "proof/step/kernel_reads.h"

#include "bpf/helper_models.h"
#include "bpf/kernel_cast.h"
#include "proof/step/call_models.h"
#include "proof/step/machine.h"

namespace bpftrim {
namespace {

/// Takes the tag out of a sum that has it. What is left is the very term that the sum would be without a cast.
std::optional<Term> without_tag(Terms& terms, Term sum, Term tag, int depth) {
  if (sum == tag) return terms.constant(0);
  const Node node = terms[sum];
  if (depth == 0 || node.kind != Node::Kind::Apply || node.prim != Prim::Add) return std::nullopt;
  for (const std::size_t side : {0, 1}) {
    if (const std::optional<Term> rest = without_tag(terms, node.args.at(side), tag, depth - 1))
      return terms.apply(Prim::Add, *rest, node.args.at(1 - side));
  }
  return std::nullopt;
}

Term cast_tag(Terms& terms) { return terms.variable(unknown::name(unknown::Family::CastTag, 0)); }

}  // namespace

std::optional<int> size_of_kernel_read(const Insn& call, const TypeState& types) {
  using namespace kind;
  const Type buffer = types.regs[1];
  const Type size = types.regs[2];
  // The program's own memory changes without an event.
  if (helper_of(call).model != Helper::Model::ReadsKernel || types.escaped ||
      types.regs[3].may_be(kStack | kPacket | kShared) || !size.is_exact(kNumber) || size.value <= 0 ||
      size.value > kLongestModelledBuffer) {
    return std::nullopt;
  }
  const bool is_outside_frame = buffer.may_be(kShared | kForeign) && !buffer.may_be(kStack | kPacket | kContext);
  return is_outside_frame || buffer_in_frame(buffer, size.value) ? std::optional(size.value) : std::nullopt;
}

int next_kernel_word(int bytes_left) { return widest_piece(0, bytes_left); }

bool renews_kernel_memory(const Insn& insn) {
  if (insn.op != Op::Call) return insn.op == Op::Store || insn.op == Op::Atomic;
  const Helper& helper = helper_of(insn);
  return helper.model != Helper::Model::LooksUp && helper.effect != Helper::Effect::Fixed;
}

void SymbolicMachine::renew_kernel_memory(Term address, int size, Term value) {
  if (!has_kernel_memory()) return;
  const KernelChange change{kernel_epoch_, events_.size(), address, size, value};
  kernel_epoch_ = kernel_epochs_->try_emplace(change, kernel_epochs_->size() + 1).first->second;
}

// Equal addresses with other terms give unrelated words, which only proves less.
Term SymbolicMachine::kernel_unknown(unknown::Family family, Term address, int size) const {
  return terms_->variable(
      unknown::name(family, size, std::uint64_t{kernel_epoch_} << 32 | static_cast<std::uint64_t>(address)));
}

Term SymbolicMachine::kernel_word(Term address, int size) const {
  return zero_extend(*terms_, kernel_unknown(unknown::Family::KernelWord, address, size), size);
}

Term SymbolicMachine::relocated_immediate(RefId ref) const {
  return terms_->variable(unknown::name(unknown::Family::Relocated, 0, ref));
}

bool SymbolicMachine::is_direct_read(const Insn& call) const {
  if (!has_kernel_memory()) return false;
  if (cast_part_of(call, *environment_) != CastPart::Call) return size_of_kernel_read(call, types_).has_value();
  const Term type = relocated_immediate(make_cast_part(CastPart::Type, 2, *environment_).ref);
  return call == make_cast_part(CastPart::Call, 0, *environment_) && get(2) == sign_extend(*terms_, type, 4);
}

Term SymbolicMachine::run_direct_read(const Insn& call) {
  if (call.callee != Callee::Helper) return apply(Prim::Add, get(1), cast_tag(*terms_));
  const int size = size_of_kernel_read(call, types_).value();
  const Term error = kernel_unknown(unknown::Family::KernelError, get(3), size);
  const Footprint of_call = footprint_;
  types_.regs[2] = {};
  for (int done = 0, piece = 0; done < size; done += piece) {
    piece = next_kernel_word(size - done);
    set(2, kernel_word(apply(Prim::Add, get(3), constant(done)), piece));
    if (types_.regs[1].is_exact(kind::kStack)) {
      store_buffer(1, done, piece, get(2));
    } else {
      run(make_store(piece, 1, static_cast<std::int16_t>(done), reg_operand(2)));
    }
  }
  footprint_ = of_call;
  return error;
}

bool SymbolicMachine::run_direct_read_line(const Insn& insn) {
  if (!has_kernel_memory()) return false;
  if (const std::optional<CastPart> part = cast_part_of(insn, *environment_)) {
    if (part == CastPart::Call || insn != make_cast_part(*part, insn.dst, *environment_)) return false;
    set(insn.dst, sign_extend(*terms_, relocated_immediate(insn.ref), 4));
    return true;
  }
  if (insn.op != Op::Load || insn.ref != kNoRef || insn.sign_extends || types_.regs[insn.src] != kCastPointer ||
      types_.escaped) {
    return false;
  }
  constexpr int kDeepestSum = 4;
  const Term pointer = get(insn.src);
  const Term tag = cast_tag(*terms_);
  const Term base = without_tag(*terms_, pointer, tag, kDeepestSum).value_or(apply(Prim::Sub, pointer, tag));
  set(insn.dst, kernel_word(apply(Prim::Add, base, constant(insn.off)), insn.size));
  return true;
}

}  // namespace bpftrim
