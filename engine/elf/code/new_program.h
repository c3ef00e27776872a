#pragma once

#include "elf/object.h"

namespace bpftrim {

/// The file with a copy of a program's code as the global function `callee` in `.text`, and with a program `caller`
/// that only calls that. Both have the program's prototype. Requires that BTF describes the program.
Bytes with_called_copy(const Object& object, const std::string& program, const std::string& callee,
                       const std::string& caller);

}  // namespace bpftrim
