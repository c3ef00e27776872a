#pragma once

#include <filesystem>

#include "check/measurement.h"

namespace bpftrim {

/// An earlier build to compare with: a folder of objects, one object, or a saved report of `stats` or `check`.
class Base {
 public:
  /// Needs no kernel. Throws InputError if `path` is none of these, or holds no object.
  Base(std::filesystem::path path, const std::vector<Input>& inputs);

  /// Gives each program of the inputs' measurement its change, its base and its growth, and lists the removed ones.
  /// Objects of the base are loaded on the same kernels and under the same setups.
  void compare(Measurement& measurement, const Kernels& kernels, const std::vector<NamedSetup>& setups) const;

  /// A line for each file of a folder that is skipped.
  [[nodiscard]] const std::vector<std::string>& notes() const { return notes_; }

 private:
  std::vector<std::string> notes_;
  void read_folder(const std::vector<Input>& inputs);
  [[nodiscard]] MeasuredObject measured(std::size_t index, const Kernels& kernels,
                                        const std::vector<NamedSetup>& setups) const;

  std::filesystem::path path_;
  /// Either of these holds the base's objects.
  std::vector<Input> objects_;
  std::optional<Measurement> saved_;
  /// For each input, its object in the base.
  std::vector<std::optional<std::size_t>> partners_;
  /// The inputs whose object in the base has the same bytes.
  std::set<std::size_t> identical_;
};

}  // namespace bpftrim
