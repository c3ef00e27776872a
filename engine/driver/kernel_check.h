#pragma once

#include <chrono>
#include <cstdint>
#include <functional>
#include <map>
#include <string>
#include <vector>

#include "driver/group_work.h"
#include "driver/input.h"
#include "kernel/acceptance.h"
#include "kernel/kernel.h"
#include "passes/function_history.h"
#include "proof/whole/overruns.h"

namespace bpftrim {

/// Changes to one function that are proved, but that every verifier skipped as dead code.
struct UnwalkedCode {
  std::string function;
  int instructions = 0;
  /// Sorted, each once, with no folder in the file's name. Empty without debug information.
  std::vector<SourceLine> lines;
};

/// The instructions of a result that steps have made, or that stand where steps have deleted some, for ticking off as
/// verifiers walk them.
class WalkList {
 public:
  /// `result` is the input with the code of the functions that are added. Both must outlive the list.
  WalkList(const Input& input, const Object& result) : input_(input), result_(result) {}

  /// Here and below, `function` is an index in the input.
  void add(std::size_t function, const FunctionHistory& history);
  /// Takes ranges of the result.
  void tick_off(const std::vector<SlotRange>& walked);

  [[nodiscard]] bool is_open(std::size_t function) const { return open_.contains(function); }
  [[nodiscard]] std::vector<UnwalkedCode> rest() const;

 private:
  struct Open {
    std::size_t index_in_result = 0;
    /// The origin of each instruction, by its slot in the result. Never empty.
    std::map<std::uint32_t, std::uint32_t> origins;
  };

  const Input& input_;
  const Object& result_;
  std::map<std::size_t, Open> open_;
};

using Clock = std::chrono::steady_clock;

/// One verdict for each kernel that is not absent.
using Verdicts = std::vector<LoadResult>;

/// Gives the kernels the last word on one object. Steps stay only if the kernels accept them, by the rule of
/// kernel/acceptance.h.
class KernelCheck {
 public:
  /// Loads the originals under the setups that `plan_setups` makes of `named`, unless the deadline has passed,
  /// which `is_late` tells.
  KernelCheck(const Input& input, std::vector<GroupWork*> groups, const Kernels& kernels, std::function<bool()> is_late,
              const std::vector<NamedSetup>& named = {});

  /// Lands repairs in the programs that a kernel refuses, and freezes those that an input shows to be unsafe. From then
  /// on, results are held to the repaired code.
  void repair(const std::function<bool()>& must_stop);
  [[nodiscard]] const std::optional<UnsafeRun>& unsafe_run(std::size_t program) const {
    return programs_.at(program).unsafe_run;
  }

  /// Takes back steps until every program is acceptable. It bisects to each step that is not, bans its place, and makes
  /// the steps after it hints, to be tried again. The functions of a program that loads nowhere are frozen, and
  /// what is not checked by the deadline goes back to what was. Returns the number of steps banned.
  int settle();

  /// Asks the kernels which changes their verifiers walk. Requires that no step has landed since `settle`.
  void survey();
  /// What `survey` found. Nothing if the deadline came first.
  [[nodiscard]] const std::optional<std::vector<UnwalkedCode>>& unwalked() const { return unwalked_; }

  /// The first is the default.
  [[nodiscard]] const std::vector<NamedSetup>& setups() const { return setups_; }
  /// Empty where the deadline came first.
  [[nodiscard]] Verdicts before(std::size_t program, std::size_t setup = 0) const;
  [[nodiscard]] Verdicts after(std::size_t program, std::size_t setup = 0) const;
  /// Whether the result loads there under any setup.
  [[nodiscard]] bool loads_on(std::size_t program, std::size_t kernel) const;
  /// Whether a kernel has refused a program of the group, as compiled or changed, in a way that cost it steps.
  [[nodiscard]] bool has_objected_to(const GroupWork& work) const { return objected_.contains(&work); }

 private:
  /// One verdict for each load target, or none at all.
  using Record = std::vector<LoadResult>;
  struct Program {
    std::vector<std::size_t> functions;
    Record compiled;
    /// What results are held to: the verdicts on the repaired code, or else on the compiled.
    Record before;
    /// On the code that was last accepted.
    Record after;
    std::optional<UnsafeRun> unsafe_run;
  };
  /// For each function, a number of steps.
  using Version = std::map<std::size_t, std::size_t>;

  /// Asks a kernel something, and says whether the answer came before the deadline.
  bool in_time(const std::function<void()>& question);
  [[nodiscard]] Verdicts under(const Record& record, std::size_t setup) const;

  [[nodiscard]] Version current() const;
  [[nodiscard]] Object build(const Version& version) const;
  [[nodiscard]] std::vector<std::size_t> indices_in(const Object& object,
                                                    const std::vector<std::size_t>& programs) const;
  [[nodiscard]] bool is_worth_asking(const Program& program, std::size_t target) const;
  /// Empty if the deadline comes first.
  std::map<std::size_t, Record> load(const Object& object, const std::vector<std::size_t>& programs);
  [[nodiscard]] static bool is_acceptable(const Program& program, std::size_t target, const LoadResult& result,
                                          VerifierWork work);
  [[nodiscard]] VerifierWork bound_on_work(std::size_t program, const Record& record) const;
  [[nodiscard]] bool has_more_work(const GroupWork& work, const std::map<std::size_t, Record>& records) const;
  int judge(const GroupWork& work, const std::map<std::size_t, Record>& records);
  bool ban_culprit(std::size_t program, std::size_t target, VerifierWork work);
  void accept(std::size_t program, const Record& record);
  void start_from_repairs(GroupWork& work);
  void freeze(std::size_t program);
  void note_urgency(const Program& program);
  [[nodiscard]] FunctionHistory& history_of(std::size_t function) const;

  const Input& input_;
  std::vector<GroupWork*> groups_;
  /// The group of each function.
  std::map<std::size_t, GroupWork*> owners_;
  const Kernels& kernels_;
  std::function<bool()> is_late_;
  bool was_cut_short_ = false;
  std::vector<NamedSetup> setups_;
  std::vector<LoadTarget> targets_;
  std::map<std::size_t, Program> programs_;
  Version accepted_;
  std::set<const GroupWork*> objected_;
  std::optional<std::vector<UnwalkedCode>> unwalked_;
};

}  // namespace bpftrim
