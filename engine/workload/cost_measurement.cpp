#include "workload/cost_measurement.h"

#include <fmt/core.h>
#include <sys/utsname.h>

#include <algorithm>
#include <array>
#include <limits>
#include <string>
#include <vector>

#include "bpf/assembly.h"
#include "kernel/loader/syscalls.h"
#include "kernel/raw_program.h"
#include "support/error.h"
#include "support/scanner.h"

namespace bpftrim {
namespace {

/// Few enough to stay in the cache of decoded instructions, and enough for the kernel's whole nanoseconds to resolve
/// 2 ps. A multiple of every period below.
constexpr int kCopies = 480;
/// A helper takes a hundred times as long as an instruction.
constexpr int kCallCopies = 48;
constexpr std::uint32_t kSampleNanoseconds = 100'000;
constexpr int kSamplesPerLoad = 4;

/// r8 and r9 hold operands that the verifier cannot know, so that it removes nothing. r9 is small, r8 fills 32 bits.
constexpr Reg kLarge = 8;
constexpr Reg kSmall = 9;
constexpr Reg kWorkingRegs = 8;
constexpr int kSlots = 16;
constexpr std::int32_t kGetNumaNodeId = 42;
constexpr std::int64_t kWideValue = 0x123456789abcdef;
constexpr Label kEnd = 0;

std::int16_t slot(int n) { return static_cast<std::int16_t>(-8 * (1 + n % kSlots)); }

Code prologue() {
  Code code = parse_code("r9 = *(u32 *)(r1 + 0); r8 = r9; r8 *= 40000003");
  for (Reg reg = 0; reg < kWorkingRegs; ++reg) code.push_back(make_copy(reg, kLarge));
  for (int n = 0; n < kSlots; ++n) code.push_back(make_store(8, kFramePointer, slot(n), reg_operand(kLarge)));
  return code;
}

/// Each jump skips a piece of a path that never runs. The verifier would delete a jump over nothing, and jumps packed
/// side by side would swamp the branch predictor as those of real code do not.
Code jump(int n) {
  const Label skipped = 2 * n + 1;
  const Label target = skipped + 1;
  Code code{make_jump(target), make_label(skipped)};
  if (n == 0) code.insert(code.begin(), make_branch(Cond::Eq, 8, kSmall, imm_operand(1000), skipped));
  code.insert(code.end(), 3, make_load_imm(0, kWideValue));
  code.insert(code.end(), {make_jump(n + 1 < kCopies ? skipped + 2 : kEnd), make_label(target)});
  return code;
}

/// Every other branch is taken. Each has its own constant, or the verifier would know its outcome.
Code branch(int n) {
  const Operand never = imm_operand(1000 + n);
  if (n % 2 == 0) return {make_branch(Cond::Eq, 8, kSmall, never, kEnd)};
  return {make_branch(Cond::Ne, 8, kSmall, never, n), make_jump(kEnd), make_label(n)};
}

bool is_helper_class(CostClass kind) { return kind >= CostClass::PacketRead; }

/// Leaves the context in r6, an address in the kernel in r7, and a key at r10 - 8 that the first map has.
Code prologue_of_helpers() {
  return parse_code(
      fmt::format("r6 = r1; call {}; r7 = r0; *(u64 *)(r10 - 8) = 0; *(u64 *)(r10 - 16) = 0;"
                  "r1 = 0 ll; r2 = r10; r2 += -8; r3 = r10; r3 += -16; r4 = {}; call {}",
                  int{BPF_FUNC_get_current_task}, int{BPF_NOEXIST}, int{BPF_FUNC_map_update_elem}));
}

Code call_with(std::string_view arguments, bpf_func_id helper) {
  Code code = parse_code(arguments);
  code.push_back(make_helper_call(helper));
  return code;
}

/// A lookup that the verifier sees with either map. It always gets the first.
Code dispatched_lookup(int n) {
  Code code = parse_code("r2 = *(u32 *)(r6 + 0); r1 = 0 ll");
  code.insert(code.end(),
              {make_branch(Cond::Ne, 8, 2, imm_operand(1000), n + 1), make_load_imm(1, 1), make_label(n + 1)});
  std::ranges::copy(call_with("r2 = r10; r2 += -8", BPF_FUNC_map_lookup_elem), std::back_inserter(code));
  return code;
}

/// The nth copy for a class. Copies take turns at the common forms of the class.
Code copy(CostClass kind, int n) {
  const auto reg = static_cast<Reg>(n % kWorkingRegs);
  const int turn = n / kWorkingRegs;
  const std::uint8_t size = turn % 2 == 0 ? 8 : 4;
  const Operand operand = turn / 2 % 2 == 0 ? reg_operand(kSmall) : imm_operand(7);
  constexpr std::array kSimple{Alu::Add, Alu::And, Alu::Or, Alu::Sub, Alu::Xor};
  switch (kind) {
    case CostClass::Move: return {make_alu(Alu::Mov, size, reg, operand)};
    case CostClass::MoveWide: return {make_load_imm(reg, kWideValue)};
    case CostClass::Simple: return {make_alu(kSimple.at(turn % kSimple.size()), size, reg, operand)};
    case CostClass::ShiftByRegister: return {make_alu(Alu::Lsh, size, reg, reg_operand(kSmall))};
    case CostClass::Multiply: return {make_alu(Alu::Mul, size, reg, operand)};
    case CostClass::Divide: return {make_copy(reg, kLarge), make_alu(Alu::Div, size, reg, operand)};
    case CostClass::Swap: return {make_swap(ByteOrder::Big, 2 << turn % 3, reg)};
    case CostClass::Load: return {make_load(size, reg, kFramePointer, slot(n))};
    case CostClass::Store: return {make_store(size, kFramePointer, slot(n), reg_operand(reg))};
    case CostClass::StoreImmediate: return {make_store(size, kFramePointer, slot(n), imm_operand(7))};
    case CostClass::Atomic: return {make_atomic(atomic_op::kAdd, size, kFramePointer, slot(n), reg)};
    case CostClass::Jump: return jump(n);
    case CostClass::Branch: return branch(n);
    case CostClass::Call: return {make_helper_call(kGetNumaNodeId)};
    case CostClass::ForwardingStall:
      return {make_store(4, kFramePointer, slot(n), reg_operand(kSmall)), make_load(8, reg, kFramePointer, slot(n))};
    case CostClass::PacketRead:
      return call_with("r1 = r6; r2 = 16; r3 = r10; r3 += -16; r4 = 4", BPF_FUNC_skb_load_bytes);
    case CostClass::PacketWrite:
      return call_with("r1 = r6; r2 = 16; r3 = r10; r3 += -16; r4 = 4; r5 = 0", BPF_FUNC_skb_store_bytes);
    case CostClass::KernelRead: return call_with("r1 = r10; r1 += -16; r2 = 8; r3 = r7", BPF_FUNC_probe_read_kernel);
    case CostClass::MapLookup: return call_with("r1 = 0 ll; r2 = r10; r2 += -8", BPF_FUNC_map_lookup_elem);
    case CostClass::MapUpdate:
      return call_with("r1 = 0 ll; r2 = r10; r2 += -8; r3 = r10; r3 += -16; r4 = 0", BPF_FUNC_map_update_elem);
    case CostClass::MapDispatch: break;
  }
  return dispatched_lookup(n);
}

/// The time of the instructions that a copy holds besides the one that it is about.
std::int64_t scaffolding(CostClass kind, const CostProfile& earlier) {
  if (kind == CostClass::Divide) return earlier.of(CostClass::Move);
  if (kind == CostClass::ForwardingStall) return earlier.of(CostClass::Store) + earlier.of(CostClass::Load);
  if (!is_helper_class(kind)) return 0;
  std::int64_t time = kind == CostClass::MapDispatch ? earlier.of(CostClass::MapLookup) : 0;
  for (const Insn& insn : copy(kind, 0)) time += insn.op == Op::Call ? 0 : earlier.of(insn);
  return time;
}

class Experiment {
 public:
  Experiment(CostClass kind, int copies)
      : has_helpers_(is_helper_class(kind)), code_(has_helpers_ ? prologue_of_helpers() : prologue()) {
    for (int n = 0; n < copies; ++n) std::ranges::copy(copy(kind, n), std::back_inserter(code_));
    code_.insert(code_.end(), {make_label(kEnd), make_alu(Alu::Mov, 8, 0, imm_operand(0)), make_exit()});
  }

  void sample() {
    const MapSpec hash{.type = BPF_MAP_TYPE_HASH, .key_size = 8, .value_size = 8, .max_entries = 64};
    const RawProgram program =
        has_helpers_ ? RawProgram(RawType::Tc, code_, {hash, hash}) : RawProgram(RawType::Socket, code_);
    if (program.verdict().loaded && program.verdict().jit_bytes == 0) {
      throw EnvironmentError("the kernel's JIT is off (net.core.bpf_jit_enable), so there is nothing to measure");
    }
    const TestInput input{.packet = Bytes(64)};
    for (int i = 0; i < kSamplesPerLoad; ++i) {
      // Short samples have the best chance to pass without an interrupt.
      const int repetitions = static_cast<int>(std::max(kSampleNanoseconds / std::max(least_, 1U), 50U));
      least_ = std::min(least_, program.nanoseconds(input, repetitions));
    }
  }

  [[nodiscard]] std::int64_t picoseconds() const { return std::int64_t{least_} * 1000; }

 private:
  bool has_helpers_;
  Code code_;
  std::uint32_t least_ = std::numeric_limits<std::uint32_t>::max();
};

std::string describe_machine() {
  utsname names{};
  ::uname(&names);
  const std::string_view release = names.release;
  return fmt::format("{}; {}; Linux {}", names.machine, host_processor(), release.substr(0, release.find('-')));
}

}  // namespace

CostProfile measure_cost_profile(int rounds) {
  if (const auto problem = host_kernel_problem()) throw EnvironmentError(*problem);
  Experiment empty(CostClass::Move, 0);
  Experiment no_helpers(CostClass::PacketRead, 0);
  std::vector<Experiment> experiments;
  experiments.reserve(kCostClassNames.size());
  for (std::size_t i = 0; i < kCostClassNames.size(); ++i) {
    const auto kind = static_cast<CostClass>(i);
    experiments.emplace_back(kind, is_helper_class(kind) ? kCallCopies : kCopies);
  }

  const CpuPin pin;
  for (int round = 0; round < std::max(rounds, 1); ++round) {
    empty.sample();
    no_helpers.sample();
    for (Experiment& experiment : experiments) experiment.sample();
  }

  CostProfile profile{.machine = describe_machine()};
  for (std::size_t i = 0; i < experiments.size(); ++i) {
    const auto kind = static_cast<CostClass>(i);
    const std::int64_t all = experiments[i].picoseconds();
    const std::int64_t each =
        is_helper_class(kind) ? (all - no_helpers.picoseconds()) / kCallCopies : (all - empty.picoseconds()) / kCopies;
    // Nothing may be free, or a search could pad code with it.
    profile.picoseconds.at(i) = std::max<std::int64_t>(each - scaffolding(kind, profile), 1);
  }
  return profile;
}

}  // namespace bpftrim
