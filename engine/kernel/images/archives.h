#pragma once

#include <filesystem>
#include <functional>
#include <string>

#include "support/files.h"

// These throw InputError with the cause, but no file name.

namespace bpftrim {

/// The content of a stream in any compression that Linux is built with. Other bytes stay as they are.
Bytes decompressed(ByteView bytes);

/// Takes the path of a member, and a function that reads its content.
using MemberVisitor = std::function<void(const std::filesystem::path&, const std::function<Bytes()>&)>;

/// Visits the regular files that a .deb or an .rpm installs, or that a tar archive holds.
void for_each_member(const std::filesystem::path& archive, const MemberVisitor& visit);

}  // namespace bpftrim
