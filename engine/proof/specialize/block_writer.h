#pragma once

#include <functional>

#include "proof/specialize/constant_folder.h"
#include "proof/specialize/rules.h"

namespace bpftrim {

/// Applies the rules from one program point on. They are in four files, each with its argument.
class ResidualBlockWriter {
 public:
  ResidualBlockWriter(const ProgramPoint& start, const FunctionPlan& plan, PrivateData& data)
      : plan_(plan),
        data_(data),
        state_(start.state),
        constant_folder_(plan, data.tables(), state_, residual_.reliance),
        at_(start.at) {}

  ResidualBlock write() &&;

 private:
  /// What is planned for a call if it is for one map.
  struct MapCase {
    const SnapshotModel* model = nullptr;
    const LookupPlan* lookup = nullptr;
    const WritePlan* write = nullptr;
    /// What the snapshot gives for a key that is a constant, if it may answer.
    std::optional<Known> answer;
  };

  // rules.cpp
  void add(const Insn& insn) { residual_.code.push_back(insn); }
  void add(const Code& code) { residual_.code.insert(residual_.code.end(), code.begin(), code.end()); }
  /// Appends a fragment, after which control falls through. `other` names its other exits.
  void add_fragment(CodeView fragment, const std::function<Label(Label)>& other = {});
  Label exit_to(Position at, AbstractState state);
  /// Returns false at the end of the residual block.
  bool write_step(const Insn& insn);
  void write_jump(Insn insn);

  // map_calls.cpp
  void write_map_call();
  void write_case(const MapCase& each, const Insn& call, bool was_guarded);
  std::optional<Known> known_answer(const LookupPlan& lookup);
  void write_lookup(const MapCase& each, const Insn& call, bool was_guarded);
  void write_probe(const LookupPlan& lookup, const Insn& call, Label real, bool is_guarded);
  void write_answer(const Known& answer, bool is_guarded, const LookupPlan* lookup = nullptr);
  void write_real_lookup(const Insn& call, const LookupPlan& lookup);
  /// To the program point after the real call.
  Label exit_after_call();

  // selector.cpp
  [[nodiscard]] bool is_selected(Reg reg) const;
  /// Leaves the number of the selector's map in r0.
  void load_map_number();
  [[nodiscard]] std::uint32_t number_of(const MapUse& use) const;
  /// Sets `chosen_`.
  void write_choice(const Insn& insn);
  void store_selector(Reg word, Known::Kind kind);
  void pass_selector(Reg argument);

  // entry_guards.cpp
  void find_guard(const EntryGuards& guards);
  void find_counters(Reg address, Reg scratch, const SnapshotModel& model);
  void write_guard_test(const SnapshotModel& model, const Insn& call, Label real);
  void write_guard_clearing(const WritePlan& write, const Insn& call);
  void write_counted_insertion(const SnapshotModel& model, const Insn& call);

  const FunctionPlan& plan_;
  PrivateData& data_;
  ResidualBlock residual_;
  AbstractState state_;
  ConstantFolder constant_folder_;
  Position at_;
  Label next_label_ = 0;
  /// What the instruction at `at_` establishes of its result.
  std::optional<Known> chosen_;
};

/// A caller passes a selector in this register.
constexpr Reg kSelectorArgument = 5;

/// What stands before the entry of a function that receives a selector.
Code selector_prologue(const FunctionPlan& plan);

}  // namespace bpftrim
