#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "passes/function_history.h"
#include "support/scanner.h"

namespace bpftrim {

/// A patch as the file has it. Its instructions stay text until there is a function to resolve their references in.
struct StepRecord {
  struct Hunk {
    Position at = 0;
    std::vector<std::string> removed;
    std::vector<std::string> added;

    bool operator==(const Hunk&) const = default;
  };

  std::string name;
  std::string function;
  /// The source lines, for the reader.
  std::vector<std::string> notes;
  std::vector<Hunk> hunks;
  std::vector<Renaming> renamings;
  Certificate cuts;
  std::optional<BlockMove> move;
  bool is_preparation = false;
  bool is_positional = false;
  /// Where it stands in the file that it was read from.
  int line = 0;

  static StepRecord of(const Patch& patch, const std::string& function, const Environment& environment);
  [[nodiscard]] bool has_references() const;
  [[nodiscard]] int slots_saved() const;
  [[nodiscard]] bool changes_as(const StepRecord& other) const;
  /// Throws InputError if it names a reference that the function lacks.
  [[nodiscard]] Patch resolve(const Environment& environment) const;
};

using StepList = std::vector<const StepRecord*>;

int slots_saved_by(const StepList& steps);
/// How many steps two sequences share at their starts.
std::size_t common_prefix(const StepList& a, const StepList& b);

/// The numbers by which a file names the compiled instructions of a function. They are its slots at first. When an edit
/// moves the instructions they keep their numbers, so that the text of their steps stays as it is.
class Numbering {
 public:
  Numbering() = default;
  /// For the next build, of `slots` slots, in which each slot of this one has gone to `moved` of it.
  [[nodiscard]] Numbering after(const std::function<std::uint32_t(std::uint32_t)>& moved, std::uint32_t slots) const;

  [[nodiscard]] std::uint32_t number_of(std::uint32_t slot) const;
  [[nodiscard]] std::uint32_t slot_of(std::uint32_t number) const;
  [[nodiscard]] bool is_plain() const { return runs_.empty(); }

  /// "120=2600 123=120": the slots from 120 on have the numbers from 2600 on, and those from 123 on go on with 120.
  [[nodiscard]] std::string text() const;
  static Numbering parse(Scanner& in);

 private:
  /// The first number of each run, by its first slot.
  std::map<std::uint32_t, std::uint32_t> runs_;
};

/// The lines of a step after its first, which names it.
std::string body_text(const StepRecord& step, const Numbering& numbering);
/// Reads one such line. Says whether `keyword` begins one.
bool read_body_line(std::string_view keyword, Scanner& in, const Numbering& numbering, StepRecord& step);

}  // namespace bpftrim
