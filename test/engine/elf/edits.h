#pragma once

#include <functional>
#include <map>

#include "elf/object.h"

// Changes that keep a function's behaviour, and a check that the writer carried them out.

namespace bpftrim {

using Bodies = std::map<std::size_t, Code>;
using CodeEdit = std::function<Code(const Code&)>;

/// A jump to the next instruction before every third one, the first included.
Code padded(const Code& code);
/// Without jumps to the next instruction.
Code unpadded(const Code& code);
/// Cut into pieces of a few instructions, which are laid out last to first and joined by jumps.
Code reversed(const Code& code);

/// A new body for each function that may have one.
Bodies edit_all(const Object& object, const CodeEdit& edit);

/// Writes the bodies and reads the result. Expects every function there to have the code, references, source lines and
/// role that it should.
Object rewritten(const Object& object, const Bodies& bodies);

}  // namespace bpftrim
