#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "bpf/run_counts.h"
#include "elf/maps.h"
#include "support/error.h"
#include "support/files.h"

// What a kernel runs a program with, and what it counts meanwhile.

namespace bpftrim {

struct TestInput {
  Bytes packet;
  /// Empty for the kernel's default.
  Bytes context;
};

/// A slot of a program array. `program` indexes the object's functions.
struct ProgramSlot {
  std::string map;
  std::uint32_t key = 0;
  std::size_t program = 0;
};

/// Inputs that some program of the object runs on once, to bring the maps into the state that a trial is about.
struct WarmUp {
  std::size_t program = 0;
  std::vector<TestInput> inputs;
};

/// An argument of the function or the tracepoint that a tracing program is for.
struct TraceArgument {
  /// The last three point to the running thread, to a regular file and to a TCP socket of this process.
  enum class Kind : std::uint8_t { Number, Task, File, Socket };
  static constexpr std::uint32_t kReturnValue = 0;
  static constexpr std::uint32_t kLastPosition = 12;

  /// From 1, or `kReturnValue`. In the record of a tracepoint it counts the words of 8 bytes after the header.
  std::uint32_t position = 1;
  Kind kind = Kind::Number;
  std::uint64_t number = 0;
};

struct Trial {
  std::vector<MapEntry> entries;
  std::vector<TestInput> inputs;
  /// What the program arrays hold, in place of the object's initializers.
  std::optional<std::vector<ProgramSlot>> slots;
  /// In this order, after `entries` are stored and before `inputs`.
  std::vector<WarmUp> warm_ups;
  /// Set to run a tracing program without attaching it, once for each input. Its arguments are these, and otherwise
  /// what suits their types in the kernel's BTF.
  std::optional<std::vector<TraceArgument>> arguments;
};

/// The mean number of calls in one run, by the name of the helper or kfunc.
using HelperCalls = std::map<std::string, double>;

inline double total_calls(const HelperCalls& calls) {
  double total = 0;
  for (const auto& [name, count] : calls) total += count;
  return total;
}

/// What a program did on the inputs of a trial, with all that it calls and tail-calls.
struct RunProfile {
  /// Half from the first round of the inputs, and half from the later ones.
  ObjectCounts functions;
  /// In the later rounds.
  HelperCalls calls;
  /// The programs that ran at all, be it in a warm-up.
  std::set<std::size_t> reached;
};

/// The programs of a trial are the obstacle, and not its packets or its entries.
class CannotRun : public InputError {
 public:
  using InputError::InputError;
};

}  // namespace bpftrim
