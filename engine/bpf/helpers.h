#pragma once

#include <string>
#include <string_view>

#include "bpf/environment.h"
#include "bpf/semantics.h"

// What calls do. Every checker, analysis and pass takes its facts about the kernel's helpers from the one table in
// helpers.cpp, which has a `Helper` for each. To describe another helper, add a row. To describe more of every helper,
// add a member whose default promises nothing.

namespace bpftrim {

constexpr std::int32_t kLookupHelper = 1, kTailCallHelper = 12;

/// What a helper does with an argument, and the letter for that in a prototype.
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

/// Whether the next argument is its size.
constexpr bool is_sized_buffer(Argument argument) {
  return argument == Argument::Reads || argument == Argument::Fills || argument == Argument::Updates;
}

/// The kernel's MAX_ERRNO.
constexpr std::uint64_t kLargestErrorNumber = 4095;

enum class Returns : std::uint8_t {
  Pointer,   ///< Or any number.
  MapValue,  ///< What a lookup finds in the map in r1, or null.
  Word,      ///< A number, as all that follow are.
  HalfWord,  ///< Below 2^32.
  Status,    ///< Zero or a negative error number.
  Length,    ///< At most the size of its one buffer, or a negative error number.
};

struct Prototype {
  /// Without one, a call is opaque: it reads r1 to r5, and may read and write all that they lead to.
  bool is_known = false;
  std::string_view letters;
  Returns returns = Returns::Pointer;
  /// `z`: a plain argument that is a pointer or null. A verifier must know a number there to be zero.
  RegSet nullable = 0;
  /// `w`, `i` and `s`: a plain argument, a checked one and a size of which the kernel uses only the low 32 bits. `l` is
  /// a size of 64 bits.
  RegSet narrow = 0;
  /// `o`: a buffer that it updates without reading it. Some kernels leave the end of it as it was.
  RegSet outputs = 0;

  constexpr Prototype() = default;
  /// One letter for each register from r1 on: that of an `Argument`, or one of those above.
  constexpr Prototype(std::string_view arguments, Returns result)
      : is_known(true),
        letters(arguments),
        returns(result),
        nullable(with("z")),
        narrow(with("wis")),
        outputs(with("o")) {}

  [[nodiscard]] constexpr Reg last_register() const { return letters.size(); }
  /// The register that holds the size of its first buffer. Requires one.
  [[nodiscard]] constexpr Reg size_register() const { return letters.find_first_of("sl") + 1; }
  [[nodiscard]] constexpr Argument argument(Reg reg) const {
    switch (const char letter = letters.at(reg - 1)) {
      case 'z':
      case 'w': return Argument::Plain;
      case 'i': return Argument::Checked;
      case 'l': return Argument::Size;
      case 'o': return Argument::Updates;
      default: return static_cast<Argument>(letter);
    }
  }

 private:
  [[nodiscard]] constexpr RegSet with(std::string_view any) const {
    RegSet found = 0;
    for (Reg reg = 1; reg <= last_register(); ++reg) {
      if (any.find(letters[reg - 1]) != std::string_view::npos) found |= reg_bit(reg);
    }
    return found;
  }
};

/// 1 if a helper with `Returns::Length` can give `result` for a buffer of `size` bytes, which is below 2^32, else 0.
template <class D>
WordOf<D> is_length(D& d, WordOf<D> result, WordOf<D> size) {
  return d.apply(Prim::ULt, d.apply(Prim::Add, result, d.constant(kLargestErrorNumber)),
                 d.apply(Prim::Add, size, d.constant(kLargestErrorNumber + 1)));
}

/// A row of the table.
struct Helper {
  enum class Effect : std::uint8_t {
    Acts,      ///< Given the context, it may change that and the packet.
    Observes,  ///< It may read the context and the packet, and changes neither.
    Asks,      ///< The same, and it does nothing but answer.
    Fixed,     ///< It takes nothing, and gives the same answer throughout a run.
  };
  /// The programs that may run within the call, and use the caller's maps and globals.
  enum class Reentry : std::uint8_t {
    Any,      ///< It transmits a packet, or runs a socket lookup, a flow dissector or a congestion control.
    Tracers,  ///< Those on the kernel's functions and tracepoints: it allocates or frees memory, or has a tracepoint.
    None,
  };
  /// What a call computes, as helper_models.h and the step checker's call_models.cpp spell out.
  enum class Model : std::uint8_t {
    None,
    LoadsPacket,
    StoresPacket,
    ReplacesChecksum,
    PullsPacket,
    SumsWords,
    LooksUp,
    UpdatesMap,
    ReadsKernel,
  };
  enum Mark : std::uint32_t {
    // Promises. A helper without one is taken to do the worst.
    kKeepsInputs = 1 << 0,  ///< Fused code may rely on what it read from the context and the packet before the call.
    kKeepsMap = 1 << 1,     ///< It changes no entry that a lookup in its map could find.
    kUpdatesMap = 1 << 2,   ///< It replaces or deletes the entry of its key.

    // The kernel's own lists, in full. Linux takes no new helpers, so they do not grow.
    kChangesPacket = 1 << 3,       ///< After it, a verifier no longer trusts packet pointers.
    kReadsCallStack = 1 << 4,      ///< Its answer lists the functions that are running.
    kMaySleep = 1 << 5,            ///< Only a sleepable program may call it.
    kLocks = 1 << 6,               ///< It takes or releases a lock.
    kIsFastCall = 1 << 7,          ///< A verifier may inline it, as loader_shapes.h describes.
    kFillsUnprivileged = 1 << 8,   ///< It fills a buffer, and a program without CAP_PERFMON may call it.
    kUsesProgramStorage = 1 << 9,  ///< It uses cgroup storage, of which each program has its own.
    kReadsCookie = 1 << 10,        ///< Its answer belongs to the program's attachment.
    kUsesHookError = 1 << 11,      ///< It reads or sets the error code that a cgroup's programs share.
    // What the kernel notes of a program that calls it, and looks at when the program is attached.
    kNeedsCallChain = 1 << 12,
    kOverridesReturn = 1 << 13,
    kNeedsRouteRealm = 1 << 14,
    // A promise that every helper with a prototype makes.
    kIsAlikeAtEachSite = 1 << 15,  ///< The verifier writes nothing into a call that it learnt on the way there.
    // One more promise.
    kOnlyReads = 1 << 16,  ///< A call whose result and buffer nothing reads may be left out.
  };

  std::int32_t id = 0;
  Prototype prototype;
  Effect effect = Effect::Acts;
  Reentry reentry = Reentry::Any;
  unsigned marks = 0;
  Model model = Model::None;

  [[nodiscard]] constexpr bool has(unsigned mark) const { return (marks & mark) != 0; }
};

/// The row of the helper that an instruction calls. For any other instruction or call, a row of defaults.
const Helper& helper_of(const Insn& insn);

/// Null for every call that is not modelled: other helpers, kfuncs and BPF functions.
const Prototype* prototype_of(const Insn& insn);

/// "bpf_redirect", or "helper 250".
std::string helper_name(std::int64_t id);

/// Whether it calls a helper with `kChangesPacket`, a tail call included. Such a call anywhere in a function, even
/// where it never runs, lets an extension that replaces the function make one too.
bool may_change_packet(const Insn& insn);

/// Whether it may be a call of a kfunc. Compilers encode those as they do calls of BPF functions.
bool calls_kernel_function(const Insn& insn, const Environment& environment);

/// Whether it is a call that the verifier may patch for what it sees there, such as the size of an object to allocate
/// or the kind of a per-CPU pointer: that of a kfunc, or of a helper that is not modelled.
bool may_be_patched_by_site(const Insn& insn, const Environment& environment);

/// Those of r1 to r5 that a call may read.
RegSet arguments_of(const Insn& call, const Environment& environment);

// What the map helpers do, by enum bpf_map_type.

/// Whether the size of such a map's keys is one that the kernel prescribes.
bool has_fixed_key_size(std::uint32_t map_type);
/// Whether a lookup gives ordinary memory, and not a socket, a device or another map.
bool has_plain_values(std::uint32_t map_type);
/// Whether, besides, every index below the length has a value at all times.
bool is_plain_array(std::uint32_t map_type);
/// Whether an update may take the element of another key.
bool evicts_entries(std::uint32_t map_type);

}  // namespace bpftrim
