#pragma once

#include <string>

#include "bpf/insn.h"

namespace bpftrim {

/// What a comparison of whole programs knows of a helper, beyond its Prototype.
struct HelperTraits {
  enum class Nature : std::uint8_t {
    Acts,      ///< Given the context, it may change that and the packet.
    Observes,  ///< It may read the context and the packet, and changes neither.
    Asks,      ///< The same, and it does nothing but answer.
    Fixed,     ///< It takes nothing, and gives the same answer throughout a run.
  };
  enum class Answer : std::uint8_t { Word, HalfWord, Status };

  Nature nature = Nature::Acts;
  Answer answer = Answer::Word;
  /// The arguments of which the kernel uses only the low 32 bits.
  RegSet narrow = 0;
  /// It does not read the buffer that its prototype updates.
  bool only_writes = false;
};

HelperTraits traits_of_helper(std::int64_t id);

/// The programs that may run within a call of a helper, and use the caller's maps and globals.
enum class Reentry : std::uint8_t {
  None,
  Tracers,  ///< Those on the kernel's functions and tracepoints: it allocates or frees memory, or has a tracepoint.
  Any,
};

Reentry reentry_of_helper(std::int64_t id);
/// Whether it calls a helper whose answer lists the functions that are running.
bool reads_call_stack_at(const Insn& insn);
/// "bpf_redirect", or "helper 250".
std::string helper_name(std::int64_t id);

}  // namespace bpftrim
