#pragma once

#include "bpf/kernel_cast.h"
#include "elf/link/additions.h"

namespace bpftrim {

/// Adds the references of the cast to the environment of a function, if it reads kernel memory and the object can
/// declare them. That takes BTF, and a licence under which the kernel lets a program call a kfunc.
void offer_cast(const Object& object, std::size_t function, Environment& environment);

/// How a body names a part for `with_cast_declarations`.
constexpr RefId added_reference(CastPart part) { return kFirstAddedRef + static_cast<RefId>(part); }

/// As `Object::with_mixed_code`, for bodies that also use the cast. The file gets only the parts that they use.
Bytes with_cast_declarations(const Object& object, std::map<std::size_t, MixedCode> bodies);

}  // namespace bpftrim
