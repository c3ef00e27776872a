// Writes XDP programs as bytecode, in the habits of a compiler and in some that none has.

#include <fmt/core.h>

#include <algorithm>

#include "bpf/assembly.h"
#include "bpf/encoding.h"
#include "elf/toolchain.h"
#include "proof/step/step.h"
#include "random/programs.h"

namespace bpftrim {
namespace {

// r9 is the packet, r8 points to 16 bytes anywhere, r7 counts a loop, and the lower registers hold numbers. The stack
// has three words of numbers, and below them the packet's end, two saved registers, the context and a key.
class BodyWriter {
 public:
  BodyWriter(const ProgramRecipe& recipe, const MapChoice& maps, const Function& frame, RandomFeatures& features,
             Random& random)
      : recipe_(recipe), maps_(maps), frame_(frame), features_(features), random_(random) {}

  Code program(int stage) {
    emit("*(u64 *)(r10 - 56) = r1");
    find_packet();
    for (Reg reg = 0; reg < 7; ++reg) add(make_load(8 >> random_.below(4), reg, 9, 6 + 8 * reg));
    fill_stack();
    statements(recipe_.has_stages ? 2 + random_.below(5) : 5 + random_.below(10), 0);
    if (recipe_.has_stages && (stage < 2 || random_.one_in(4))) tail_call(stage);
    for (int slot = 0; slot < 3; ++slot) {
      const Reg value = number();
      add(make_store(8 >> random_.below(4), 9, 38 + 8 * slot, reg_operand(value)));
    }
    emit(random_.one_in(2) ? "r0 &= 3; L0:; exit" : "r0 &= 1; r0 += 2; L0:; exit");
    return with_tidy_labels(code_);
  }

  /// It takes numbers in r1 to r3, and what r8 and r9 are to be.
  Code subprogram() {
    holds_value_ = true;
    emit("r8 = r4; r9 = r5; r0 = r1; r4 = r2; r5 = 1; r6 = r3");
    fill_stack();
    statements(1 + random_.below(5), 1);
    emit("r0 ^= r6; L0:; exit");
    return with_tidy_labels(code_);
  }

 private:
  void emit(std::string_view text) {
    std::ranges::copy(parse_code(text, frame_.environment), std::back_inserter(code_));
  }
  Reg number() { return random_.below(7); }
  std::uint8_t width() { return random_.one_in(3) ? 4 : 8; }

  void find_packet() {
    emit("r2 = *(u32 *)(r1 + 4); r9 = *(u32 *)(r1 + 0); r0 = 0; r3 = r9; r3 += 64; if r3 > r2 goto L0");
    emit("*(u64 *)(r10 - 32) = r2; r8 = r9; r8 += 22");
  }

  void fill_stack() {
    for (int slot = 1; slot <= 3; ++slot) add(make_store(8, kFramePointer, -8 * slot, reg_operand(number())));
  }

  Operand operand() {
    constexpr std::array kConstants{0, 1, 2, 7, 8, 16, 24, 31, 32, 255, 0xffff, -1, 0x7fffffff, -256};
    return random_.one_in(2) ? reg_operand(number()) : imm_operand(random_.pick(kConstants));
  }

  /// Leaves out what the ISA level lacks, or takes a branch that it has.
  void add(Insn insn) {
    if (insn.op == Op::Branch && recipe_.isa < 3) insn.size = 8;
    if (insn.op == Op::Branch && isa_level(insn) > recipe_.isa) insn.cond = negated(insn.cond);
    if (insn.op == Op::Store && insn.dst == 8 && !may_write_) return;
    if (is_valid(insn) && isa_level(insn) <= recipe_.isa) code_.push_back(insn);
  }

  // A base, and an offset at which 8 bytes are aligned and in bounds.
  std::pair<Reg, int> word() {
    if (random_.one_in(2)) return {kFramePointer, -8 - 8 * random_.below(3)};
    if (random_.one_in(2)) return {8, 8 * random_.below(2)};
    return {9, 6 + 8 * random_.below(4)};
  }

  void access() {
    const auto [base, first] = word();
    const int size = 1 << random_.below(4);
    const int off = first + size * random_.below(8 / size);
    Insn load = make_load(size, number(), base, off);
    load.sign_extends = size < 8 && recipe_.isa == 4 && random_.one_in(3);
    add(random_.one_in(2) ? load : make_store(size, base, off, operand()));
  }

  void bytewise() {
    const auto [from, source] = word();
    const auto [to, target] = word();
    const Reg value = number();
    const Reg part = number();
    const bool copies = random_.one_in(2);
    for (int i = 0, count = 2 << random_.below(2); i < count; ++i) {
      add(make_load(1, i == 0 ? value : part, from, source + i));
      if (copies) {
        add(make_store(1, to, target + i, reg_operand(i == 0 ? value : part)));
      } else if (i > 0) {
        add(make_alu(Alu::Lsh, 8, part, imm_operand(8 * i)));
        add(make_alu(Alu::Or, 8, value, reg_operand(part)));
      }
    }
  }

  void branch(int depth) {
    const Label other = next_label_++;
    const Label end = next_label_++;
    add(make_branch(static_cast<Cond>(random_.below(11)), width(), number(), operand(), other));
    statements(random_.below(4), depth + 1);
    const Insn tail = make_alu(Alu::Xor, 8, number(), operand());
    add(tail);
    if (random_.one_in(2)) add(make_jump(end));
    add(make_label(other));
    statements(random_.below(4), depth + 1);
    add(tail);
    add(make_label(end));
  }

  // Tests of one value that set a constant each, as a tree.
  void cases(Reg subject, Reg result, Label end, int depth) {
    if (depth == 3 || random_.one_in(4)) {
      if (!random_.one_in(3)) add(make_alu(Alu::Mov, width(), result, imm_operand(random_.below(3))));
      add(make_jump(end));
      return;
    }
    const Label other = next_label_++;
    constexpr std::array kConditions{Cond::Eq, Cond::Ne, Cond::Gt, Cond::Sgt};
    add(make_branch(random_.pick(kConditions), width(), subject, imm_operand(random_.below(5) - 1), other));
    cases(subject, result, end, depth + 1);
    add(make_label(other));
    cases(subject, result, end, depth + 1);
  }

  void flag(int depth) {
    const Reg reg = number();
    const Label end = next_label_++;
    const Label skip = next_label_++;
    add(make_alu(Alu::Mov, 8, reg, imm_operand(1)));
    cases(number(), reg, end, random_.below(3));
    add(make_label(end));
    add(make_branch(random_.one_in(2) ? Cond::Eq : Cond::Ne, 8, reg, imm_operand(random_.below(2)), skip));
    statements(random_.below(3), depth + 1);
    add(make_label(skip));
  }

  void early_return() {
    add(make_alu(Alu::Mov, 8, 0, imm_operand(random_.below(3))));
    add(make_branch(Cond::Eq, 8, number(), operand(), 0));
  }

  // A header whose offset depends on a value, behind a check of its own.
  void header() {
    const Label fixed = next_label_++;
    emit("r4 = 14");
    add(make_branch(Cond::Gt, 8, 5, operand(), fixed));
    emit("r4 = 62");
    add(make_label(fixed));
    emit(
        "r0 = 1; r2 = *(u64 *)(r10 - 32); r3 = r9; r3 += r4; r4 = r3; r4 += 4; if r4 > r2 goto L0; r1 = *(u16 *)(r3 + "
        "2)");
    if (random_.one_in(2)) emit("r4 = r3; r4 += 8; if r4 > r2 goto L0; r5 = *(u16 *)(r3 + 6)");
    emit("r2 = r1; r3 = 7; r4 = r5");
  }

  void save_numbers() { emit("*(u64 *)(r10 - 40) = r0; *(u64 *)(r10 - 48) = r3"); }

  void restore_numbers(Reg first) {
    for (Reg reg = first; reg < 6; ++reg) add(make_load(8, reg, kFramePointer, random_.pick(std::array{-8, -40, -48})));
  }

  void call(int depth) {
    save_numbers();
    if (depth > 0 || random_.one_in(3)) {
      emit("call 7");
      return restore_numbers(0);
    }
    emit("r4 = r8; r5 = r9");
    add(*std::ranges::find(frame_.code, Op::Call, &Insn::op));
    restore_numbers(1);
  }

  /// Sets r1 and r2.
  void name_key(const RandomMap& map) {
    save_numbers();
    add(random_.one_in(6) ? make_alu(Alu::Mov, 8, 1, operand()) : make_copy(1, number()));
    if (map.key_size == 8) emit("r2 = r1; r2 <<= 32; r1 ^= r2");
    add(make_load_imm(2, static_cast<std::int64_t>(map.key_bits)));
    emit(map.kind == RandomMap::Kind::Trie ? "r1 &= r2; r1 |= 32" : "r1 &= r2");
    add(make_store(map.key_size, kFramePointer, -64, reg_operand(1)));
    emit(fmt::format("r2 = r10; r2 += -64; r1 = 0 ll @{}", map.name));
  }

  void lookup(int depth) {
    const RandomMap& map = maps_.any(random_);
    const Label missed = next_label_++;
    name_key(map);
    emit("call 1");
    add(make_branch(Cond::Eq, 8, 0, imm_operand(0), missed));
    emit("r8 = r0");
    restore_numbers(0);
    add(make_load(8 >> random_.below(4), 6, 8, 8));
    const bool held_value = std::exchange(holds_value_, true);
    may_write_ = maps_.may_write(map) && random_.one_in(2);
    statements(random_.below(4), depth + 1);
    holds_value_ = held_value;
    save_numbers();
    add(make_label(missed));
    restore_numbers(0);
    point_somewhere();
  }

  /// A replaced value of a hash map is soon reused, so no pointer to one is held across an update.
  void update() {
    const RandomMap& map = maps_.any(random_);
    if (!maps_.may_write(map) || holds_value_) return;
    name_key(map);
    emit(random_.one_in(4) ? "call 3" : fmt::format("r3 = r10; r3 += -16; r4 = {}; call 2", random_.below(3)));
    restore_numbers(1);
  }

  /// Sets r8, and leaves the numbers as they are.
  void point_somewhere() {
    constexpr std::array kTargets{"r8 = r9; r8 += 14", "r8 = r9; r8 += 22", "r8 = r10; r8 += -16",
                                  "r8 = r10; r8 += -24", "r8 = 0 ll @state"};
    emit(random_.pick(kTargets));
    may_write_ = true;
  }

  void alias() {
    if (holds_value_) return;
    if (random_.one_in(4)) return emit("r8 = r10; r8 += -24; r5 &= 8; r8 += r5");
    const Label chosen = next_label_++;
    point_somewhere();
    add(make_branch(Cond::Gt, 8, number(), imm_operand(1), chosen));
    point_somewhere();
    add(make_label(chosen));
  }

  void atomic() {
    using namespace atomic_op;
    constexpr std::array kOperations{kAdd, kAdd | kFetch, kOr, kXor | kFetch, kExchange, kCompareExchange};
    emit("r5 = 0 ll @state");
    const bool may_fetch = recipe_.isa >= 3 && features_.try_note(RandomFeature::FetchingAtomic);
    const std::int64_t operation = may_fetch ? random_.pick(kOperations) : kAdd;
    const Reg value = random_.below(5);
    add(make_atomic(operation, width(), 5, 8, value));
    emit(random_.one_in(2) ? "r5 = *(u64 *)(r5 + 8)" : "r5 = 0 ll @setting; r5 = *(u64 *)(r5 + 0)");
  }

  /// The last stage may call an earlier one, until the kernel's limit ends that.
  void tail_call(int stage) {
    emit("*(u32 *)(r9 + 6) = r6");
    save_numbers();
    emit(stage == 0 && random_.one_in(2) ? "r3 = r6; r3 &= 3" : fmt::format("r3 = {}", stage % 2));
    emit("r1 = *(u64 *)(r10 - 56); r2 = 0 ll @jumps; call 12; r1 = *(u64 *)(r10 - 56)");
    find_packet();
    restore_numbers(0);
  }

  // Both arms end in the same lines, on other registers.
  void twin_arms() {
    const Label other = next_label_++;
    const Label end = next_label_++;
    const Reg result = number();
    const Insn operation = make_alu(static_cast<Alu>(random_.below(3)), width(), 0, operand());
    add(make_branch(Cond::Gt, 8, number(), operand(), other));
    for (const Label next : {other, end}) {
      Insn renamed = operation;
      renamed.dst = number();
      add(renamed);
      add(make_store(8, kFramePointer, -16, reg_operand(renamed.dst)));
      add(make_copy(result, renamed.dst));
      add(make_alu(Alu::Mov, 8, renamed.dst, imm_operand(0)));
      add(make_jump(end));
      add(make_label(next));
    }
  }

  void loop() {
    const Label head = next_label_++;
    emit("r7 = 0");
    add(make_label(head));
    statements(2 + random_.below(4), 1);
    emit("r7 += 1");
    add(make_branch(Cond::Lt, 8, 7, imm_operand(3), head));
  }

  void computation() {
    const Reg reg = number();
    const std::size_t kind = random_.below(12);
    if (kind < 6) add(make_alu(static_cast<Alu>(random_.below(kind < 4 ? 13 : 18)), width(), reg, operand()));
    if (kind >= 6 && kind < 10) add(make_alu(Alu::Mov, width(), reg, operand()));
    if (kind == 10) add(make_swap(static_cast<ByteOrder>(random_.below(3)), 2 << random_.below(3), reg));
    if (kind == 11) {
      add(make_alu(Alu::Lsh, 8, reg, imm_operand(32)));
      add(make_alu(random_.one_in(2) ? Alu::Rsh : Alu::Arsh, 8, reg, imm_operand(32)));
    }
  }

  void statement(int depth) {
    const bool nests = depth < 2;
    if (nests && random_.one_in(2 * recipe_.lookup_rarity)) return lookup(depth);
    switch (random_.below(31)) {
      case 0:
      case 1:
      case 2:
      case 3:
      case 4: return access();
      case 5: return bytewise();
      case 6:
      case 7: return nests ? branch(depth) : access();
      case 8: return depth == 0 ? loop() : access();
      case 9:
      case 10: return nests ? flag(depth) : access();
      case 11: return early_return();
      case 12: return frame_.is_program ? header() : access();
      case 13: return call(depth);
      case 14: return twin_arms();
      case 15: return nests ? lookup(depth) : access();
      case 16: return update();
      case 17: return alias();
      case 18: return atomic();
      default: return computation();
    }
  }

  void statements(std::size_t count, int depth) {
    while (count-- > 0) statement(depth);
  }

  const ProgramRecipe& recipe_;
  const MapChoice& maps_;
  const Function& frame_;
  RandomFeatures& features_;
  Random& random_;
  Code code_;
  Label next_label_ = 1;
  /// Of r8.
  bool holds_value_ = false;
  bool may_write_ = true;
};

const Object& frame_for(const ProgramRecipe& recipe) {
  static const Object single = compiled("../../random/fixtures/frame.c");
  static const Object staged = compiled("../../random/fixtures/frame.c", kClang, "-DSTAGES");
  return recipe.has_stages ? staged : single;
}

}  // namespace

RandomProgram bytecode_program(const ProgramRecipe& recipe) {
  const Object& frame = frame_for(recipe);
  Random random(recipe.seed);
  const MapChoice maps(random);
  RandomFeatures features(random);
  features.note(RandomHook::Xdp);
  std::map<std::size_t, Code> bodies;
  const auto writer = [&](std::size_t index) {
    return BodyWriter(recipe, maps, frame.functions()[index], features, random);
  };
  bool calls_inner = false;
  for (int stage = 0; stage < (recipe.has_stages ? kStages : 1); ++stage) {
    const std::size_t index = index_of(frame, fmt::format("p{}", stage));
    bodies[index] = writer(index).program(stage);
    calls_inner |= std::ranges::count(bodies[index], Callee::Function, &Insn::callee) > 0;
  }
  const std::size_t inner = index_of(frame, "inner");
  bodies[inner] = calls_inner ? writer(inner).subprogram() : parse_code("r0 = 0; exit");
  std::string text;
  for (const auto& [index, code] : bodies)
    text += fmt::format("# {}\n{}", frame.functions()[index].name, to_text(code, frame.functions()[index].environment));
  return {recipe, Object::parse(frame.with_code(bodies), "bytecode.o"), text, features};
}

}  // namespace bpftrim
