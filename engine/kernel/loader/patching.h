#pragma once

#include <map>
#include <span>
#include <vector>

#include "kernel/loader/syscalls.h"

// Adds instructions to a linked program, for trials that count its paths or stand in for its hook. The result is only
// ever measured, and never written to an object.

namespace bpftrim {

using RawCode = std::vector<bpf_insn>;

constexpr int kWordBytes = 8;

/// An array with one value of so many words, which code addresses directly.
class WordMap {
 public:
  /// Throws Refusal.
  explicit WordMap(std::size_t words);

  [[nodiscard]] std::vector<std::uint64_t> read() const;
  /// The rest becomes zero.
  void write(std::vector<std::uint64_t> words) const;
  [[nodiscard]] int fd() const { return map_.get(); }

 private:
  std::size_t words_;
  Descriptor map_;
};

/// Appends instructions. All of them work on 64 bits.
class Emitter {
 public:
  explicit Emitter(RawCode& code) : code_(code) {}

  Emitter& set(int dst, std::int32_t number) { return emit(BPF_ALU64 | BPF_MOV, dst, 0, 0, number); }
  Emitter& copy(int dst, int src) { return emit(BPF_ALU64 | BPF_MOV | BPF_X, dst, src, 0, 0); }
  Emitter& add(int dst, std::int32_t number) { return emit(BPF_ALU64 | BPF_ADD, dst, 0, 0, number); }
  Emitter& load(int dst, int base, int off) { return emit(BPF_LDX | BPF_MEM | BPF_DW, dst, base, off, 0); }
  Emitter& store(int base, int off, int src) { return emit(BPF_STX | BPF_MEM | BPF_DW, base, src, off, 0); }
  Emitter& add_to_memory(int base, int src) { return emit(BPF_STX | BPF_XADD | BPF_DW, base, src, 0, 0); }
  Emitter& address(int dst, const WordMap& map, std::size_t word) {
    return emit(BPF_LD | BPF_IMM | BPF_DW, dst, BPF_PSEUDO_MAP_VALUE, 0, map.fd())
        .emit(0, 0, 0, 0, static_cast<std::int32_t>(word * kWordBytes));
  }
  Emitter& call(std::int32_t helper) { return emit(BPF_JMP | BPF_CALL, 0, 0, 0, helper); }
  Emitter& call_kfunc(std::int32_t id) { return emit(BPF_JMP | BPF_CALL, 0, BPF_PSEUDO_KFUNC_CALL, 0, id); }
  Emitter& exit() { return emit(BPF_JMP | BPF_EXIT, 0, 0, 0, 0); }

 private:
  Emitter& emit(int opcode, int dst, int src, int off, std::int32_t imm);

  RawCode& code_;
};

/// Code without jumps, by the slot of the instruction that it goes with.
struct Insertions {
  /// Runs once, at the start of the program.
  RawCode prologue;
  /// Jumps to the instruction lead here.
  std::map<std::size_t, RawCode> before;
  /// Runs only if the instruction falls through.
  std::map<std::size_t, RawCode> after;
};

/// A program with insertions, and without its line records.
class PatchedProgram {
 public:
  /// Throws Refusal if a jump no longer reaches its target, or is indirect.
  PatchedProgram(const Submission& original, const Insertions& insertions);

  /// Valid as long as this object.
  [[nodiscard]] Submission submission() const;
  /// The new slot of each original one.
  [[nodiscard]] const std::vector<std::size_t>& positions() const { return positions_; }

 private:
  Submission original_;
  RawCode code_;
  Bytes function_records_;
  std::vector<std::size_t> positions_;
};

inline bool is_call(const bpf_insn& insn) { return BPF_CLASS(insn.code) == BPF_JMP && BPF_OP(insn.code) == BPF_CALL; }
inline bool is_helper_call(const bpf_insn& insn) { return is_call(insn) && insn.src_reg == 0; }
inline std::size_t slots_in(const bpf_insn& insn) { return insn.code == (BPF_LD | BPF_IMM | BPF_DW) ? 2 : 1; }

/// The slots at which functions start, in order, and last the length of the program.
std::vector<std::size_t> function_bounds(const Submission& program);

/// The bytes of stack that a function appears to use, in whole words.
int frame_bytes(std::span<const bpf_insn> function);

}  // namespace bpftrim
