#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "proof/step/checker.h"

namespace bpftrim {

/// Functions that are optimized, stored and replayed together, because they call each other.
struct Group {
  /// That of its first program.
  std::string name;
  std::vector<std::size_t> functions;
  std::vector<std::size_t> programs;
  /// A digest of its functions' names and fingerprints, in the order of the file.
  std::string fingerprint;
  /// The same of their movable fingerprints, in any order.
  std::string movable_fingerprint;
};

/// An object that the user named.
struct Input {
  std::filesystem::path path;
  /// Its file name, or its path below the inputs' common folder if another input has the same file name.
  std::string name;
  Object object;
  std::vector<Group> groups;

  static Input of(std::filesystem::path path, std::string name, Object object);

  [[nodiscard]] const Function& function(std::size_t index) const { return object.functions()[index]; }
  [[nodiscard]] std::vector<std::size_t> programs() const;
  /// A program and all the functions that it can reach, in the order of the file.
  [[nodiscard]] std::vector<std::size_t> reach(std::size_t program) const;
  /// How many maps those name.
  [[nodiscard]] int maps_of(std::size_t program) const;
  [[nodiscard]] int slots() const;
  /// The highest level of any instruction.
  [[nodiscard]] int isa() const;

  /// The object with new bodies for some functions, as the writer lays it out.
  [[nodiscard]] Object with_bodies(const ProvedBodies& bodies) const;
  /// Where one of this input's functions is in such an object. Dropping the last call to a function can change how an
  /// object without symbols is divided into functions.
  [[nodiscard]] std::optional<std::size_t> find_in(const Object& changed, std::size_t index) const;
  /// The same for a program, which is always there.
  [[nodiscard]] std::size_t index_in(const Object& changed, std::size_t index) const;
};

/// Throws InputError for a file that is no BPF object, or that is named twice.
std::vector<Input> read_inputs(const std::vector<std::filesystem::path>& paths);

/// Where the result of each input goes: `out` itself for one input, unless it is a folder, and otherwise below it.
std::vector<std::filesystem::path> output_paths(const std::vector<Input>& inputs, const std::filesystem::path& out);

}  // namespace bpftrim
