#pragma once

#include <vector>

#include "analysis/verifier/walk/scalar_table.h"
#include "analysis/verifier/walk/walk.h"

namespace bpftrim {

/// An instruction of a program whose functions stand one after the other, without labels.
struct FlatLine {
  const Insn* insn = nullptr;
  /// The line that it jumps to, or the first of the function that it names.
  std::uint32_t target = 0;
  ScalarId immediate = ScalarTable::kUnknown;
  std::uint32_t function = 0;
  /// A verifier compares states here, and may keep one.
  bool is_prune_point = false;
  /// A jump or a return leads here.
  bool is_jump_point = false;
  /// It is a `may_goto` or advances an iterator. A verifier goes round such a loop until its states come to rest.
  bool is_open_loop = false;
};

struct FlatProgram {
  FlatProgram(const LoadedProgram& program, const ProgramCode& code, ScalarTable& scalars);

  std::vector<FlatLine> lines;
  /// The first line of each function.
  std::vector<std::uint32_t> entries;
  /// For each function, how many slots of its frame the code names by the frame pointer.
  std::vector<int> slots;
};

/// Whether it calls a function of the object.
bool calls_own_function(const Insn& insn, const Environment& environment);

}  // namespace bpftrim
