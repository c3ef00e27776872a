#pragma once

#include "driver/watch/generation.h"

namespace bpftrim {

/// Makes a generation of one program.
struct Generator {
  Specializer& specializer;
  std::string program;
  std::uint32_t type = 0;
  /// The live ones, and the guard.
  LiveMaps maps;
  std::set<std::string> resized_maps;
  double optimizer_seconds = 0;

  /// `result` is that of `specialization`. The kernel has the last word: the optimizer's steps go first, and then the
  /// sites that it refuses, which the policy learns. Nothing if what is left does not pay and samples nothing.
  [[nodiscard]] std::optional<Generation> make(const Specialization& specialization, SpecializedObject result,
                                               WatchPolicy& policy) const;

 private:
  [[nodiscard]] Object optimized(const Object& object, const std::set<std::string>& excluded) const;
  [[nodiscard]] LoadedBeside load(const Object& object) const { return load_beside(object, program, type, maps); }
};

}  // namespace bpftrim
