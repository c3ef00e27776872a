#pragma once

#include "driver/check/measure/measurement.h"
#include "driver/command.h"

namespace bpftrim {

/// An index of the inputs, and one of that input's `programs()`.
using ProgramPlace = std::pair<std::size_t, std::size_t>;
using ProgramPlaces = std::set<ProgramPlace>;

/// The objects of a project and the kernels that they are tried on. No kernel is asked the same question twice, so a
/// caller may simply measure again whenever it has changed something.
class Survey {
 public:
  explicit Survey(std::vector<Input> inputs);

  void add_kernels(Kernels kernels);
  void drop_kernels(const KernelSource& source);

  [[nodiscard]] const std::vector<Input>& inputs() const { return inputs_; }
  /// The oldest first.
  [[nodiscard]] const Kernels& kernels() const { return kernels_; }
  [[nodiscard]] const ProgramPlaces& programs() const { return programs_; }
  /// Its index among the functions of its input.
  [[nodiscard]] std::size_t index_of(ProgramPlace place) const { return indexes_[place.first][place.second]; }
  [[nodiscard]] const Function& function(ProgramPlace place) const {
    return inputs_[place.first].function(index_of(place));
  }

  /// For each of some programs the verdict of the newest kernel that loads it, or else of the newest that takes it.
  std::map<ProgramPlace, LoadResult> best_verdicts(const ProgramPlaces& programs, const LoadSetup& setup);
  /// The same without a look at older kernels.
  std::map<ProgramPlace, LoadResult> newest_verdicts(const ProgramPlaces& programs, const LoadSetup& setup);
  /// Whether the kernels of one source load all of them.
  bool all_load_on(const KernelSource& source, const ProgramPlaces& programs, const LoadSetup& setup);

 private:
  std::map<ProgramPlace, LoadResult> verdicts(const ProgramPlaces& programs, const LoadSetup& setup, bool asks_older);

  std::vector<Input> inputs_;
  std::vector<std::vector<std::size_t>> indexes_;
  ProgramPlaces programs_;
  Kernels kernels_;
};

/// A shell pattern that matches this text. Control characters and bytes that are no UTF-8 become wildcards.
std::string literal_pattern(std::string_view text);

}  // namespace bpftrim
