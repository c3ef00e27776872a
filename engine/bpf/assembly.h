#pragma once

#include <string>
#include <string_view>

#include "bpf/environment.h"
#include "bpf/insn.h"

// Instructions as text, close to LLVM's syntax. A reference follows its instruction:
//
//   L4:
//   r1 = 0 ll @counters
//   *(u32 *)(r10 - 4) = 0
//   if w2 s< -1 goto L4
//
// With the name of a `MovableTarget` in its place, the immediate counts from the start of that.

namespace bpftrim {

std::string to_text(const Insn& insn, const Environment& environment = {});
/// One instruction a line.
std::string to_text(CodeView code, const Environment& environment = {});

/// The inverse of `to_text`, with free spacing. Throws InputError for anything but a valid instruction or a label.
Insn parse_insn(std::string_view text, const Environment& environment = {});
/// Instructions separated by line breaks or semicolons. `#` opens a comment.
Code parse_code(std::string_view text, const Environment& environment = {});

}  // namespace bpftrim
