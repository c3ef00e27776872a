#pragma once

#include <string>

#include "support/files.h"

// Images with the headers of real ones, and no code.

namespace bpftrim {

Bytes made_amd64_image(const std::string& release, ByteView payload = {});
Bytes made_arm64_image(const std::string& release, ByteView content = {});
/// The EFI program that decompresses a kernel.
Bytes as_zboot(ByteView compressed);
/// An EFI program with the kernel in a section.
Bytes as_unified(ByteView image);

/// What a shell command makes of its standard input.
Bytes piped(const std::string& command, ByteView input);

}  // namespace bpftrim
