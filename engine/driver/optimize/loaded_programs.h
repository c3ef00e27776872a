#pragma once

#include <vector>

#include "analysis/verifier/walk/walk.h"
#include "driver/input.h"
#include "elf/linkage.h"
#include "kernel/setup.h"
#include "passes/function_history.h"

namespace bpftrim {

/// Does for the model of the verifier's walk what a loader does for a kernel.
class LoadedPrograms {
 public:
  /// The input must outlive this and all that it gives.
  explicit LoadedPrograms(const Input& input) : input_(input), linkage_(linkage_of(input.object)) {}

  /// The indices in the object of what becomes `LoadedProgram::functions`. Empty if one of them is not understood.
  [[nodiscard]] std::vector<std::size_t> functions_of(std::size_t program) const;
  /// Requires that the program has such functions. The code of `changed` may name references that it was not compiled
  /// with.
  [[nodiscard]] LoadedProgram load(std::size_t program, KernelVersion kernel, const LoadSetup& setup,
                                   const std::map<std::size_t, FunctionHistory>& changed = {}) const;

 private:
  [[nodiscard]] LoadedMap section_as_map(std::size_t section, const LoadSetup& setup) const;

  const Input& input_;
  Linkage linkage_;
};

}  // namespace bpftrim
