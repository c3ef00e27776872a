#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "elf/object.h"
#include "proof/splice/fusion.h"

namespace bpftrim {

/// Adds to a fusion the slots in `bpftool map dump -j` of one of the object's program arrays, apart from those that it
/// already fills or calls replaceable. A dump has only the programs' ids, so `programs` is what `bpftool prog show -j`
/// printed at the same time. Throws InputError.
void add_slot_dump(Fusion& fusion, const std::string& map, const std::filesystem::path& dump,
                   const std::filesystem::path& programs, const Object& object);

}  // namespace bpftrim
