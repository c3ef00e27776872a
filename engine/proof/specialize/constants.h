#pragma once

#include <map>
#include <string>

#include "elf/globals.h"

namespace bpftrim {

/// The given bytes of `.rodata`, by section number and offset.
using GivenBytes = std::map<std::pair<std::size_t, std::uint64_t>, std::uint8_t>;

/// The variables in `.rodata` that an application can set by their names.
std::vector<Global> list_constants(const Object& object);

/// Throws InputError, listing those that there are, unless one has this name.
Global constant_named(const Object& object, const std::string& name);

/// Throws InputError for a variable that the object lacks, or that has another size.
GivenBytes given_bytes(const Object& object, const std::map<std::string, Bytes>& constants);

/// The object in which these variables start with these values: what a specialized object is equal to.
Object with_constants(const Object& object, const std::map<std::string, Bytes>& constants);

}  // namespace bpftrim
