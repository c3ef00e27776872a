#pragma once

#include <string_view>

#include "bpf/insn.h"

namespace bpftrim {

constexpr std::int32_t kTailCallHelper = 12;

/// What a helper does with an argument. Each is one letter of `Prototype::arguments`.
enum class Argument : char {
  Plain = '.',    ///< A number, or a pointer to something other than the stack.
  Checked = 'c',  ///< A number that the verifier wants to know.
  Map = 'm',
  Key = 'k',      ///< Reads a key of the map in r1.
  Value = 'v',    ///< Reads a value of the map in r1.
  Reads = 'r',    ///< Reads as many bytes as the next argument says.
  Fills = 'f',    ///< Overwrites that many bytes, every one of them, also when it fails.
  Updates = 'u',  ///< May read and may write that many bytes.
  Size = 's',
  Address = 'a',  ///< Reads whatever kernel memory lies there.
};

enum class Returns : std::uint8_t { Number, MapValue, Pointer };

struct Prototype {
  std::string_view arguments;
  Returns returns = Returns::Number;
  /// The plain arguments that are a pointer or null. A verifier must know a number there to be zero.
  RegSet nullable = 0;

  [[nodiscard]] Reg last_register() const { return arguments.size(); }
  [[nodiscard]] Argument argument(Reg reg) const { return static_cast<Argument>(arguments.at(reg - 1)); }
};

/// Null for every call that is not modelled: other helpers, kfuncs and BPF functions.
const Prototype* prototype_of(const Insn& call);

/// Whether it calls a helper after which a verifier no longer trusts packet pointers, a tail call included. Such a call
/// anywhere in a function, even where it never runs, lets an extension that replaces the function make one too.
bool may_change_packet(const Insn& insn);

/// Whether the size of such a map's keys is one that the kernel prescribes.
bool has_fixed_key_size(std::uint32_t map_type);

/// Whether a lookup in such a map gives ordinary memory, and not a socket, a device or another map.
bool has_plain_values(std::uint32_t map_type);

}  // namespace bpftrim
