#pragma once

#include "elf/linkage.h"

namespace bpftrim {

/// Something outside the code that a loader, the kernel or an application can read.
struct Declaration {
  std::string text;
  /// Its absence is no difference of its own: a compiler may drop it when nothing uses it, or it may be renamed.
  bool is_optional = false;
};

/// By kind and name: "map flows", "variable limit", "section license".
using Declarations = std::map<std::string, Declaration>;

/// Two builds with the same declarations differ only in their code, and in what is known to be harmless.
Declarations declarations_of(const Object& object, const Linkage& linkage);

}  // namespace bpftrim
