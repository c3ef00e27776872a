#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <vector>

#include "analysis/values/knowledge.h"
#include "bpf/labels.h"
#include "bpf/types.h"

// How many instructions a verifier walks, and why. walk.cpp has the method.

namespace bpftrim {

/// A map, or a section of globals, as a loader makes it.
struct LoadedMap {
  MapShape shape;
  /// For a map of maps, the index of its template. To a verifier, no two outer maps have the same.
  std::optional<std::size_t> inner;
  /// What it holds, if it is frozen.
  std::vector<std::uint8_t> frozen;
  /// Those of these bytes that the application sets to something unknown. It may be shorter.
  std::vector<bool> is_unknown;
};

/// What a loader makes of a Reference.
struct LoadedReference {
  /// That of a map, or of a function of the program.
  std::size_t index = 0;
  /// Of a global within its section.
  std::int32_t offset = 0;
};

struct LoadedFunction {
  std::shared_ptr<const Environment> environment;
  std::vector<LoadedReference> references;
  /// A verifier walks a global function once, with unknown arguments, and does not follow calls into it.
  bool is_global = false;
  /// For each argument of a global function, the size of what it points to, or zero.
  std::vector<std::uint64_t> pointee_sizes;
};

/// All that a verifier is given, but for the code.
struct LoadedProgram {
  KernelVersion kernel;
  /// The program's own is the first.
  std::vector<LoadedFunction> functions;
  std::vector<LoadedMap> maps;
};

/// The code of each of `LoadedProgram::functions`.
using ProgramCode = std::vector<CodeView>;

constexpr std::uint32_t kVerifierWorkLimit = 1'000'000;

struct WalkResult {
  /// More than the limit if the walk was given up.
  std::uint32_t instructions = 0;
  /// At how many compiled instructions the model could not see that all is safe. It knows less than a kernel, so only a
  /// rise of this number tells of a refusal.
  int doubts = 0;
};

/// A register or a stack slot that kept a state from being pruned by the one that was most like it.
struct Obstacle {
  enum class Cause : std::uint8_t {
    Number,  ///< The earlier path relied on its bounds, and these are others.
    Offset,  ///< It is a pointer of the same kind, with another offset or range.
    Type,    ///< It points to another map or kind of thing, or only one of the two is a pointer.
    Bytes,   ///< The earlier path had zeros or a spill in the slot, and this one does not.
  };
  Place place;
  Cause cause = Cause::Number;

  auto operator<=>(const Obstacle&) const = default;
};

/// Empty at first.
struct SeenRange {
  std::int64_t least = INT64_MAX;
  std::int64_t most = INT64_MIN;

  bool operator==(const SeenRange&) const = default;
  void add(std::int64_t low, std::int64_t high) { *this = {std::min(least, low), std::max(most, high)}; }
  [[nodiscard]] bool varies() const { return least < most; }
  [[nodiscard]] std::uint64_t width() const { return varies() ? static_cast<std::uint64_t>(most) - least : 0; }
};

/// What a walk has seen at one line.
struct LineSurvey {
  std::uint32_t visits = 0;
  /// The visits that ended here, because an earlier state covered theirs.
  std::uint32_t pruned = 0;
  /// Those at which it went both ways of a branch.
  std::uint32_t forks = 0;
  /// How often each was in the way. Only the places of the line's own frame are listed.
  std::map<Obstacle, std::uint32_t> obstacles;
  /// The numbers that each register has held before it, and the constant offsets of the pointers.
  std::array<SeenRange, kFramePointer> numbers;
  std::array<SeenRange, kFramePointer> offsets;
};

/// By function and position.
using WalkSurvey = std::vector<std::vector<LineSurvey>>;

/// Gives up after `limit` instructions. Threads may call it at the same time.
WalkResult walk_program(const LoadedProgram& program, const ProgramCode& code,
                        std::uint32_t limit = kVerifierWorkLimit);

/// The same, which is slower and says where the work went.
WalkSurvey survey_program(const LoadedProgram& program, const ProgramCode& code);

}  // namespace bpftrim
