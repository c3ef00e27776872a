#pragma once

#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "kernel/adapt/unit.h"
#include "kernel/loader/job.h"

namespace bpftrim {

/// The object's maps as declared, and then its data maps. The slots of a program array still hold indices of functions.
std::vector<MapSpec> map_specs(const Object& object);

/// The index among those of the map that holds a section's variables.
std::optional<std::size_t> map_of_section(const Object& object, std::size_t section);

/// What the inner map may be where only the application knows it, likeliest first, and never none. Programs tend to
/// use it alongside a map of the same shape, as a fallback or as its prototype.
std::vector<MapSpec> inner_map_guesses(const Object& object);

/// Fills in what an application would set before loading, and shrinks the maps as far as makes no difference: to the
/// verifier without a trial, and to the trial with one. It looks at no code, so an object and its optimized form get
/// the same maps. With `has_long_arrays`, arrays keep 64 times as much of their start for the verifier.
void fit_maps(std::vector<MapSpec>& maps, const std::optional<Trial>& trial, bool has_long_arrays);

/// Whether it is an array that a load gets only the start of, or holds such arrays.
bool is_cut_for_loading(const MapSpec& map);

/// Turns programs of one object into jobs.
///
/// Objects are written for many loaders, and libbpf refuses all but its own dialect. So it never sees the object. It
/// gets a new file with just the wanted functions and what only it can resolve: calls, extern variables and CO-RE.
/// Maps and variables, in any dialect, are created by the loader. Instructions are copied as they are, so the
/// verifier judges the very code that the object's own loader would give it.
class Adapter {
 public:
  /// Requires a setup that `match_setup` takes.
  explicit Adapter(const Object& object, const LoadSetup& setup = {});

  [[nodiscard]] const Object& object() const { return object_; }

  /// Why no kernel can be asked about the program, if so.
  std::optional<std::string> obstacle(std::size_t program);

  /// If the program uses a map of maps whose inner map the object does not declare, the names of the maps that may
  /// stand in for it. `guess`, below, picks one. Requires that there is no obstacle.
  std::vector<std::string> guesses(std::size_t program);

  /// Makes later jobs keep more of large arrays. Returns whether the object has any.
  bool lengthen_arrays();

  /// Requires that none has an obstacle.
  Job load_job(const std::vector<std::size_t>& programs, std::size_t guess);

  /// The program, those of the warm-ups, and all that their program arrays lead to. Their indices go to `programs`, in
  /// the order of the job. Throws CannotRun if one has an obstacle, calls a stub, or is a tracer that is unsafe to run.
  Job trial_job(std::size_t program, Trial trial, std::size_t guess, std::vector<std::size_t>& programs);
  /// The counts of such a job, in the terms of the object.
  [[nodiscard]] RunProfile profile(const Job& job, const std::vector<std::size_t>& programs,
                                   const JobResult& result) const;

  /// Turns the slots of a linked program in a verdict into places of the object, and adds what was walked.
  void place(std::size_t program, const Walk& walk, LoadResult& verdict) const;

 private:
  struct Reach {
    std::set<std::size_t> subprograms;
    std::set<std::size_t> maps;
    bool has_stub = false;
  };

  /// The object's functions, by the slot at which each starts in a linked program.
  [[nodiscard]] std::map<std::uint32_t, std::size_t> function_starts(std::size_t program, const Walk& walk) const;
  /// Writes the setup's values into the content of a map, if it is a section.
  void set_globals(const MapSpec& map, Bytes& content) const;
  /// Leaves unknown the settings that the setup has no value for.
  void unfreeze_settings();
  /// Sends the unit's references to all else in those sections to their frozen copies.
  void keep_constants(Unit& unit) const;
  [[nodiscard]] bool lacks_inner_map(std::size_t map) const;
  [[nodiscard]] std::vector<MapSpec> maps_with(std::size_t guess) const;
  /// For each map, the functions that it holds in a trial.
  [[nodiscard]] std::vector<std::vector<MapSlot>> program_slots(const Trial& trial) const;
  /// The maps that a program of a trial uses. Throws as `trial_job` does.
  std::set<std::size_t> maps_to_run(std::size_t program, bool is_traced);
  /// Gives an extension what the setup says of the program that it extends.
  void add_extended(Job& job, std::size_t program) const;
  void extend(Reach& reach, std::size_t function);
  Job make_job(const std::vector<std::size_t>& programs, std::vector<MapSpec> maps, std::optional<Trial> trial);

  Object object_;
  LoadSetup setup_;
  /// Those that the setup has a value for.
  std::vector<Global> globals_;
  std::vector<MapSpec> maps_;
  std::vector<Global> unknown_;
  /// For each section that holds one of those, the index of its frozen copy among the maps.
  std::map<std::size_t, std::size_t> frozen_copies_;
  bool has_long_arrays_ = false;
  /// By function, made when first reached.
  std::map<std::size_t, Unit> units_;
};

}  // namespace bpftrim
