#pragma once

#include <string>

#include "driver/check/measure/explanation.h"
#include "elf/object.h"
#include "kernel/kernel.h"

namespace bpftrim {

/// Finds the instruction and the source at a place that a kernel names. The object must outlive it.
class SourceIndex {
 public:
  explicit SourceIndex(const Object& object) : object_(object) {}

  [[nodiscard]] const Object& object() const { return object_; }
  /// Null in a function that does not decode.
  [[nodiscard]] const Insn* insn_at(CodePlace place) const;
  /// An instruction that the compiler gave no line counts towards the line before it.
  [[nodiscard]] SourcePlace source_of(CodePlace place) const;
  /// The map, function, extern or CO-RE field that an instruction refers to, or null.
  [[nodiscard]] const Reference* reference_at(CodePlace place) const;

 private:
  const Object& object_;
};

/// "filter.c:12", or "instruction 7 of filter".
std::string place_text(const SourcePlace& place);

}  // namespace bpftrim
