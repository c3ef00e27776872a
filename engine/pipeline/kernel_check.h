#pragma once

#include <chrono>
#include <memory>

#include "kernel/kernel.h"
#include "pipeline/group_work.h"
#include "search/memory.h"

namespace bpftrim {

using Kernels = std::vector<std::unique_ptr<Kernel>>;
using Clock = std::chrono::steady_clock;

/// One verdict for each kernel.
using Verdicts = std::vector<LoadResult>;

/// Gives the kernels the last word on one object. A result is acceptable if it loads wherever the original does, and
/// costs each verifier at most 2% more.
class KernelCheck {
 public:
  /// Loads the originals, unless the deadline has passed.
  KernelCheck(const Input& input, std::vector<GroupWork*> groups, const Kernels& kernels, Clock::time_point deadline);

  /// Takes back steps until every program is acceptable. It bisects to each step that is not, bans its place, and gives
  /// the steps after it to `memory` to be proposed again. The functions of a program that loads nowhere are frozen, and
  /// what is not checked by the deadline goes back to what was. Returns the number of steps banned.
  int settle(SearchMemory& memory);

  /// Empty where the deadline came first.
  [[nodiscard]] const Verdicts& before(std::size_t program) const { return programs_.at(program).before; }
  [[nodiscard]] const Verdicts& after(std::size_t program) const { return programs_.at(program).after; }

 private:
  struct Program {
    std::vector<std::size_t> functions;
    Verdicts before;
    /// Those on the code that was last accepted.
    Verdicts after;
  };
  /// For each function, a number of steps.
  using Version = std::map<std::size_t, std::size_t>;

  [[nodiscard]] Version current() const;
  [[nodiscard]] Object build(const Version& version) const;
  std::map<std::size_t, Verdicts> load(const Object& object, const std::vector<std::size_t>& programs);
  [[nodiscard]] static bool is_acceptable(const Program& program, std::size_t kernel, const LoadResult& result);
  bool ban_culprit(std::size_t program, std::size_t kernel, SearchMemory& memory);
  void freeze(std::size_t program);
  [[nodiscard]] Progress* progress_of(std::size_t function) const;

  const Input& input_;
  std::vector<GroupWork*> groups_;
  const Kernels& kernels_;
  Clock::time_point deadline_;
  std::map<std::size_t, Program> programs_;
  Version accepted_;
};

}  // namespace bpftrim
