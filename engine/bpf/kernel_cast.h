#pragma once

#include <optional>

#include "bpf/types.h"

// A verifier lets a program load from any address that has passed through the kfunc `bpf_rdonly_cast`. It turns the
// call into a move, and protects the load: where that would fault, it gives zero.
//
//       r0 = 1 @test            1 on a kernel that has all this, else 0. A verifier walks only one of the two ways.
//       if r0 == 0 goto slow
//       r1 = r3
//       r2 = 0 @type            the kernel's number for struct bpf_raw_tracepoint_args
//       call @bpf_rdonly_cast
//       r1 = *(u32 *)(r0 + 0)
//
// That struct is an array of integers without an end, so a load of any size at any offset gives a plain number, as the
// bytes that `probe_read_kernel` writes do. It is part of the kernel's ABI, and each kernel with that helper has it.
//
// The kfunc serves every program type from Linux 6.2 on. But such an array can be read only from 6.5 on, and before 6.9
// a protected load from the vsyscall page could crash x86. So the test is not for the kfunc. It is for an enumerator
// that came with 6.9, BPF_MAP_TYPE_ARENA.

namespace bpftrim {

/// The three things that a loader fills in.
enum class CastPart : std::uint8_t { Call, Type, Test };

constexpr int kFirstMajorWithCast = 6, kFirstMinorWithCast = 9;

constexpr std::string_view kCastFunction = "bpf_rdonly_cast";
/// Loaders ignore what follows three underscores, so these two clash with no type of the object.
constexpr std::string_view kCastStruct = "bpf_raw_tracepoint_args___bpftrim";
constexpr std::string_view kCastTestEnum = "bpf_map_type___bpftrim";
constexpr std::string_view kCastTestEnumerator = "BPF_MAP_TYPE_ARENA";

/// Appends a reference for each part, unless the environment has one of their names already.
void add_cast_references(Environment& environment);
/// Whether it has those references.
bool offers_cast(const Environment& environment);

/// The instruction of a part, which sets `dst` unless it is the call. Requires an environment that `offers_cast`.
Insn make_cast_part(CastPart part, Reg dst, const Environment& environment);
/// The part whose reference an instruction has. A call that the compiler made is none, since its type may be any.
std::optional<CastPart> cast_part_of(const Insn& insn, const Environment& environment);

/// What the call gives, with any number added. A load through it is protected, and gives a number. No other foreign
/// pointer is exact, and this one has no `value`.
constexpr Type kCastPointer{.kinds = kind::kForeign, .exact = true};

}  // namespace bpftrim
