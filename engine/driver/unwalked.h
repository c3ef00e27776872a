#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "driver/input.h"
#include "kernel/kernel.h"
#include "passes/function_history.h"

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

}  // namespace bpftrim
