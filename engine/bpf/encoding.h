#pragma once

#include <optional>
#include <string>
#include <variant>

#include "bpf/insn.h"
#include "support/files.h"

namespace bpftrim {

constexpr std::size_t kSlotSize = 8;

/// Why bytes are not a function that the engine understands, such as "unknown instruction 0x0d at slot 7".
struct Undecodable {
  std::string reason;
};

/// Decodes one little-endian function. Each jump target gets a label whose number is its slot, and each instruction
/// its slot as `origin`. A call keeps its raw immediate. `encode` gives back the very same bytes.
std::variant<Code, Undecodable> decode(ByteView bytes);

/// Whether the kernel has this instruction, with these operands.
bool is_valid(const Insn& insn);

/// Whether it is valid, and decoding its encoding gives it back: no field is set that its `op` does not use.
bool is_canonical(const Insn& insn);

/// Why valid instructions are not a function: a label that is missing or doubled, a jump that is too far, or control
/// that runs off the end.
std::optional<std::string> layout_problem(CodeView code);

/// An invalid instruction, or else the `layout_problem`.
std::optional<std::string> encoding_problem(CodeView code);

/// Requires that there is no `encoding_problem`. References are not resolved: `imm` and `off` go out as they are.
Bytes encode(CodeView code);

}  // namespace bpftrim
