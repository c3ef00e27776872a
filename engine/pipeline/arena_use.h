#pragma once

#include "object/object.h"

namespace bpftrim {

/// Whether it defines an arena, or has code for that of an object which it is linked with.
bool uses_arena(const Object& object);

/// The function's environment, with the mark of model/arena.h if it may hold an arena pointer.
Environment marked_environment(const Function& function, bool object_uses_arena);

}  // namespace bpftrim
