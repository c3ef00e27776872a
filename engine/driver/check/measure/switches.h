#pragma once

#include "driver/check/measure/guards.h"
#include "kernel/setup.h"

namespace bpftrim {

/// Other values for some of a program's settings.
struct SwitchValues {
  /// What differs from the load configuration, such as "debug=1,cfg.mode=2".
  std::string name;
  /// The load configuration with those values.
  LoadSetup setup;
};

/// The settings in `.rodata` that one program reads, and the values that are worth a load.
class Switches {
 public:
  /// A number that is a variable, or a member or an element of one, with the other values that the code suggests.
  struct Lever {
    std::string name;
    std::size_t section = 0;
    /// From the start of the section.
    std::uint64_t first_bit = 0;
    std::uint64_t bits = 0;
    bool is_bool = false;
    std::set<std::int64_t> values;
  };

  /// `settings` are those of the whole object, which must outlive this.
  Switches(ObjectGuards& guards, const std::vector<Global>& settings, std::size_t program);

  [[nodiscard]] bool empty() const { return variables_.empty(); }

  /// For the values as compiled.
  [[nodiscard]] std::vector<Lever> levers() const;

  /// The name of the variable, or of the part of one, that a branch tests. Empty if that is no setting.
  [[nodiscard]] std::string setting_behind(const BranchGuard& guard) const;

  /// The bytes of each variable under a setup.
  [[nodiscard]] std::vector<Bytes> values_under(const LoadSetup& setup) const;

  /// The setup without its values for variables that are all `bool`, which vary whatever a configuration says, and for
  /// those that the program does not read.
  [[nodiscard]] LoadSetup numbers_of(LoadSetup setup) const;

  /// Whether `trials` and the setup itself cover every value that can ship.
  [[nodiscard]] bool can_enumerate(const LoadSetup& setup) const;

  /// A few dozen at most.
  [[nodiscard]] std::vector<SwitchValues> trials(const LoadSetup& setup) const;

  /// Setups that together cover every value, and leave less unknown than a load that knows nothing: they keep the
  /// setup's numbers, and fix the `bool` variables in every way. There are none if nothing can be fixed.
  [[nodiscard]] std::vector<LoadSetup> narrower_unknowns(const LoadSetup& setup) const;

 private:
  struct Variable {
    Global global;
    Bytes compiled;
    bool is_all_bool = false;
  };

  /// A number that is a variable, or a member or an element of one.
  struct Field {
    std::string name;
    std::size_t variable = 0;
    std::uint64_t first_bit = 0;
    std::uint64_t bits = 0;
    bool is_bool = false;
  };

  /// By index into the fields.
  using Assignment = std::map<std::size_t, std::int64_t>;

  /// Returns whether all that it stands for is `bool`.
  bool add_fields(const Btf& btf, const BtfType* type, Field field, int depth);
  [[nodiscard]] std::vector<std::size_t> free_bools() const;
  [[nodiscard]] std::vector<Assignment> flips_of(const std::vector<std::size_t>& bools, const LoadSetup& setup) const;
  [[nodiscard]] std::set<std::int64_t> candidates(const Field& field, std::uint64_t value) const;
  [[nodiscard]] std::uint64_t value_of(const Field& field, const LoadSetup& setup) const;
  [[nodiscard]] Bytes bytes_of(std::size_t variable, const LoadSetup& setup) const;
  [[nodiscard]] SwitchValues applied(const Assignment& assignment, const LoadSetup& setup) const;

  std::vector<Variable> variables_;
  std::vector<Field> fields_;
  /// By the section and the offset of what the code loads, the values that decide its branches.
  std::map<DataPlace, std::set<std::int64_t>> compared_;
};

}  // namespace bpftrim
