#pragma once

#include <set>

#include "analysis/verifier/walk/flat_program.h"
#include "analysis/verifier/walk/path_state.h"
#include "bpf/helpers.h"

namespace bpftrim {

/// Runs instructions on the state of one path, and notes what they need of it. Numbers are left to the `ScalarTable`.
class PathMachine {
 public:
  enum class Next : std::uint8_t {
    Line,
    /// The path goes on at the next line, and `fork` is the state on the other way.
    Both,
    End,
  };

  PathMachine(const LoadedProgram& program, const FlatProgram& flat, ScalarTable& scalars)
      : program_(program),
        flat_(flat),
        scalars_(scalars),
        links_spills_(Knowledge::of_verifier(program.kernel).linked_spills),
        links_near_copies_(Knowledge::of_verifier(program.kernel).near_copies),
        traces_calls_(program.kernel >= KernelVersion{6, 5}) {}

  /// Begins with the program's own function, or a global one.
  void start(std::size_t function);
  /// Runs the line of `state`.
  Next run();
  /// Notes that a verifier might refuse the line of `state`.
  void doubt() { doubts_.emplace(line().function, line().insn->origin); }
  [[nodiscard]] int doubts() const { return static_cast<int>(doubts_.size()); }

  WalkedPath state;
  WalkedPath fork;

 private:
  using Kind = PathValue::Kind;

  [[nodiscard]] const FlatLine& line() const { return flat_.lines[state.line]; }
  [[nodiscard]] const LoadedFunction& function() const { return program_.functions[line().function]; }
  [[nodiscard]] std::size_t place_of(Reg reg) const { return state.frames.back().first_place + reg; }
  PathValue& peek(Reg reg) { return state.places[place_of(reg)]; }
  PathValue& read(Reg reg) {
    state.note_read(place_of(reg));
    return peek(reg);
  }
  void write(Reg reg, const PathValue& value) {
    state.written[bit_of_place(place_of(reg))] = true;
    peek(reg) = value;
  }
  PathValue operand(const Insn& insn) {
    return insn.src == kNoReg ? PathValue::number(line().immediate) : read(insn.src);
  }

  // path_machine.cpp
  void link(PathValue& value);
  void move(const Insn& insn);
  bool splits_mask(const Insn& insn);
  void compute(const Insn& insn);
  PathValue moved_pointer(const Insn& insn, PathValue pointer, const PathValue& step);
  [[nodiscard]] PathValue address(const Insn& insn);
  Next branch(const Insn& insn);
  Next decided(bool jumps);
  void split();
  Next compare_numbers(const Insn& insn, const PathValue& dst, const PathValue& other);
  void share_bounds(WalkedPath& path, std::size_t place, ScalarId scalar);
  Next compare_packet(const Insn& insn, Cond cond, Reg pointer);

  // path_memory.cpp
  /// The place of the slot that has the byte at `offset` from a pointer into the stack. It is then allocated.
  std::optional<std::size_t> slot_at(const PathValue& pointer, std::int64_t offset);
  void check_access(const PathValue& pointer, int offset, std::uint64_t size);
  void load(const Insn& insn);
  PathValue load_from_stack(const Insn& insn, std::size_t place, int first_byte);
  PathValue load_from_context(const Insn& insn);
  std::optional<ScalarId> frozen_value(const Insn& insn, const PathValue& pointer);
  void store(const Insn& insn);
  void store_to_stack(const Insn& insn, std::size_t place, int first_byte);
  /// After this, a verifier knows nothing of the bytes.
  void use_buffer(const PathValue& pointer, int offset, std::uint64_t size, bool is_read);

  // path_calls.cpp
  void call(const Insn& insn);
  void push_frame(std::size_t function);
  void enter(const Insn& insn);
  void enter_callback(std::uint32_t first_line);
  Next leave();
  void pass_arguments(const Prototype& prototype);
  void pass_any_arguments(RegSet arguments);
  PathValue returned_by(const Insn& insn);
  void clobber_arguments();
  void lose_trace();

  const LoadedProgram& program_;
  const FlatProgram& flat_;
  ScalarTable& scalars_;
  bool links_spills_;
  bool links_near_copies_;
  bool traces_calls_;
  std::uint32_t last_id_ = 0;
  /// By function and origin.
  std::set<std::pair<std::uint32_t, std::uint32_t>> doubts_;
};

}  // namespace bpftrim
