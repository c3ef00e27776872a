#pragma once

#include <filesystem>

#include "driver/check/measure/measurement.h"

namespace bpftrim {

/// A program, by its position in a list of objects.
struct ProgramAt {
  std::size_t object = 0;
  std::size_t program = 0;
  auto operator<=>(const ProgramAt&) const = default;
};

/// What the base has and this run was not given, although the build still has it. None of it was renamed or removed.
struct LeftOut {
  std::set<std::size_t> objects;
  std::set<ProgramAt> programs;
};

/// What the objects and programs of a build were in its base. Those that are new have no entry.
struct BasePairing {
  std::map<std::size_t, std::size_t> objects;
  std::map<ProgramAt, ProgramAt> programs;
  LeftOut left_out;
};

/// Extends `namesakes`, the objects that are paired by their paths, to all programs and to the objects that were
/// renamed. It needs no loads.
BasePairing pair_programs(const std::vector<MeasuredObject>& head, const std::vector<MeasuredObject>& base,
                          const std::map<std::size_t, std::size_t>& namesakes);

/// The slots that one of a program's lines took in its base, where it and its source file may have had other names.
int slots_in_base(const MeasuredProgram& program, const std::string& key, const MeasuredProgram& base);

/// `Figures::line_slots` as a report holds them: "1f3a09c2:4 77b0e1d5:12".
std::string line_slots_text(const std::map<std::string, int>& line_slots);

/// The kernels and the programs' figures in the JSON of `stats`, `check` or `explain`. Throws InputError for any other
/// file.
Measurement read_saved_report(const std::filesystem::path& path);

/// An earlier build to compare with: a folder of objects, one object, or a saved report.
class Base {
 public:
  /// Needs no kernel. Throws InputError if `path` is none of these, holds no object, or holds one of
  /// the inputs themselves. A file of a folder that cannot be read is no error.
  Base(std::filesystem::path path, const std::vector<Input>& inputs);

  /// Gives each program of the inputs' measurement its change, its base and its growth, and lists the removed ones.
  /// Programs are followed through renames. Objects of the base are loaded on the same kernels and under the same
  /// setups, as far as the plan selects what became of them.
  void compare(Measurement& measurement, const Kernels& kernels, const std::vector<NamedSetup>& setups,
               const LoadPlan& plan = {}) const;

  /// By `MeasuredProgram::base_object`. Null if the base is a saved report.
  [[nodiscard]] const Input* object(std::size_t index) const { return is_saved_ ? nullptr : &objects_.at(index); }

  /// A line for each file of a folder that is skipped.
  [[nodiscard]] const std::vector<std::string>& notes() const { return notes_; }

 private:
  void read_folder(const std::vector<Input>& inputs);
  void refuse_if_input(const std::filesystem::path& file, const std::vector<Input>& inputs) const;
  [[nodiscard]] bool lacks_loads(const Measurement& measurement) const;

  std::filesystem::path path_;
  std::vector<std::string> notes_;
  bool is_saved_ = false;
  /// What the saved report says, or else the figures of `objects_` without any load.
  Measurement earlier_;
  std::vector<Input> objects_;
  /// The files of a folder that are no readable objects, each with the cause.
  std::map<std::filesystem::path, std::string> unreadable_;
  /// The inputs whose namesake is one of those, each with that cause.
  std::map<std::size_t, std::string> problems_;
  /// The inputs that have a namesake in the base, each with that object.
  std::map<std::size_t, std::size_t> namesakes_;
  /// The objects of the base that have the same bytes as an input, each with that input.
  std::map<std::size_t, std::size_t> identical_;
};

}  // namespace bpftrim
