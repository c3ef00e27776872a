#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "driver/report.h"

// What is said of one load beyond its verdict. `driver/explain` finds it.

namespace bpftrim {

/// An instruction, as the author of the source knows it.
struct SourcePlace {
  /// Empty, and `line` zero, in an object that was compiled without -g.
  std::string file;
  std::uint32_t line = 0;
  /// The source line, or else the instruction.
  std::string text;
  /// The function of the object, into which the line may have been inlined.
  std::string function;
  std::uint32_t slot = 0;

  [[nodiscard]] bool has_source() const { return line != 0; }
};

/// A part of a program, and the verifier's work on it.
struct HotSpot {
  enum class Kind : std::uint8_t {
    /// With its inner loops, and its share of the static functions that it calls.
    Loop,
    /// `instructions` is what `InstructionWork::fork_visits` counts.
    Branch,
    /// One instruction, without -g. The lines of a program add up to its verified instructions, as its functions do.
    Line,
    Function,
  };

  Kind kind = Kind::Line;
  SourcePlace place;
  std::uint64_t instructions = 0;
  /// The passes through a loop, the times that a branch went both ways, or the paths that were pruned in a line or a
  /// function.
  std::uint64_t events = 0;
  std::optional<std::uint64_t> base_instructions;

  [[nodiscard]] std::int64_t growth() const {
    return static_cast<std::int64_t>(instructions - base_instructions.value_or(instructions));
  }
};

/// The names that reports give the kinds.
constexpr std::array<std::string_view, 4> kHotSpotKinds{"loop", "branch", "line", "function"};
inline std::string_view name_of(HotSpot::Kind kind) { return kHotSpotKinds.at(static_cast<std::size_t>(kind)); }

/// Why a program did not load. The texts are whole sentences.
struct Diagnosis {
  /// A name for the kind of cause, such as "bound-on-copy". docs/explain.md lists them.
  std::string kind;
  std::string cause;
  /// What to change in the source.
  std::string advice;
  std::optional<SourcePlace> refused_at;
  /// Where the verifier lost, or missed, the bound or the type that it then needed.
  std::optional<SourcePlace> lost_at;
  /// If an input shows that the verifier is right.
  std::optional<UnsafeNote> unsafe;
};

struct Explanation {
  std::optional<Diagnosis> diagnosis;
  /// By kind, and the costliest of each kind first.
  std::vector<HotSpot> hot_spots;
  /// The sum over all lines, even if `hot_spots` keeps only the top.
  std::uint64_t counted_instructions = 0;
  /// Whether `hot_spots` has them all.
  bool is_complete = true;
  bool lacks_source = false;
};

}  // namespace bpftrim
