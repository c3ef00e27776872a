#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "bpf/insn.h"

namespace bpftrim {

enum class RefKind : std::uint8_t {
  Map,       ///< A map defined in this object.
  Global,    ///< An address in one of this object's data sections.
  Function,  ///< A function of this object, called or taken as a callback.
  Extern,    ///< An undefined symbol: a kfunc, a ksym, a kconfig value, or a constant that a loader patches by name.
  Core,      ///< A CO-RE record.
};

/// A map as declared. Zero means "not declared", or "the application may change it".
struct MapShape {
  std::uint32_t type = 0;  ///< enum bpf_map_type
  std::uint32_t key_size = 0;
  std::uint32_t value_size = 0;
};

/// A static variable, a constant or a BTF type. Code names it by an immediate that changes with edits elsewhere in the
/// file, so text names it by this. No proof rests on it.
struct MovableTarget {
  /// Like that of a Reference, and distinct from those.
  std::string name;
  /// The immediates that point into it in this build.
  std::int64_t begin = 0;
  std::uint64_t size = 0;
  /// Its name only counts the constants of the function: "$1", "$2" and so on.
  bool is_numbered = false;
};

/// Whether an fentry or fexit program may watch a static function. Such a program misses the calls that are inlined.
enum class Tracing : std::uint8_t {
  Expected,    ///< The object suggests that something relies on the function as it is compiled.
  Possible,    ///< BTF describes it, and so a kernel lets a tracer attach.
  Impossible,  ///< No BTF does.
};

/// Something that is known only at load time. Instructions that refer to one thing share one Reference.
struct Reference {
  RefKind kind = RefKind::Extern;
  /// Unique within the function, made of letters, digits and `_.$:`, and the same whenever the function is the same.
  std::string name;
  MapShape map;
  /// For a static function, which nothing can replace: its index in the object.
  std::optional<std::size_t> static_function;
  /// The registers that a call of it may read.
  RegSet arguments = kArgumentRegs;
  /// For a global: how far it lies past a multiple of 8 in its section. No proof rests on it.
  std::uint8_t misalignment = 0;
  std::vector<MovableTarget> targets;
  /// For a global that every loader makes read-only and freezes: its size. Zero for any other.
  std::uint32_t frozen_bytes = 0;
  /// For a static function that names no function, where it may be inlined: its code, with the references of this
  /// environment.
  Code body;
  /// For a reference that only such a body names: that function's index in the object, and its own number for it.
  std::optional<std::pair<std::size_t, RefId>> lender;
  /// For a map: its values hold no lock, timer or other field that the kernel manages.
  bool has_unmanaged_values = false;
  /// For a function with a `body`.
  Tracing tracing = Tracing::Expected;

  /// The one that an instruction with this reference and immediate names, or null.
  [[nodiscard]] const MovableTarget* target_at(std::int64_t imm) const {
    for (const MovableTarget& target : targets) {
      if (static_cast<std::uint64_t>(imm) - static_cast<std::uint64_t>(target.begin) < target.size) return &target;
    }
    return nullptr;
  }
};

/// What a function's first argument is, as far as it changes the meaning of code.
enum class Hook : std::uint8_t {
  Unknown,       ///< A subprogram, a freplace program or an unknown section name: r1 to r5 may hold anything.
  Xdp,           ///< struct xdp_md.
  SocketBuffer,  ///< struct __sk_buff.
  Numbers,       ///< A context of plain numbers: kprobes, tracepoints, raw tracepoints, perf events, lirc.
  Other,         ///< Any other context. Its 8-byte fields may be pointers.
};

/// Everything outside a function's instructions that their meaning depends on.
struct Environment {
  Hook hook = Hook::Unknown;
  /// Whether r2 may be part of the return value.
  bool returns_pair = false;
  std::vector<Reference> references;
  /// Whether it is a program of XDP or tc, which may read and write its packet directly.
  bool has_packet_access = false;
  /// For a subprogram that updates a map: all of its callers are known, up to the programs, and none of them keeps a
  /// pointer to a map's value across the call.
  bool has_forgetful_callers = false;
  /// The largest key and value of the maps that reach a call where types cannot tell which map it is. Zero if unknown.
  MapShape largest_untold_map;

  [[nodiscard]] const Reference& reference(RefId id) const { return references.at(id - 1); }
};

/// A verifier turns 64-bit arithmetic on an arena pointer into 32-bit arithmetic, for every path through that
/// instruction. Types do not tell such a pointer from any other foreign one, and it may come from another function. So
/// the environment of a function that may hold one ends in a reference that no instruction names.
constexpr std::string_view kArenaMark = "$arena";

inline void mark_arena(Environment& environment) {
  environment.references.push_back({.name = std::string(kArenaMark)});
}

inline bool has_arena_mark(const Environment& environment) {
  return !environment.references.empty() && environment.references.back().name == kArenaMark;
}

}  // namespace bpftrim
