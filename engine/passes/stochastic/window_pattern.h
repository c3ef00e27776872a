#pragma once

#include <array>
#include <optional>

#include "passes/stochastic/window.h"

namespace bpftrim {

/// A window without the names of its registers and the places of its memory. It must not outlive the window.
class WindowPattern {
 public:
  WindowPattern(const Window& window, const Rules& rules);

  /// The same for windows that pose the same problem.
  [[nodiscard]] std::uint64_t key() const { return key_; }
  /// The same for windows that are roughly alike.
  [[nodiscard]] std::uint64_t kind() const { return kind_; }
  /// How many of its slots are not needed for a result of their own.
  [[nodiscard]] int slack() const { return slack_; }
  [[nodiscard]] const Insn& last() const { return window_.body.back(); }

  /// Another body for the window in the pattern's terms, unless it reads a register that the window does not.
  [[nodiscard]] std::optional<Code> generalized(CodeView body) const;
  /// The inverse, unless the window lacks a spare register that it needs.
  [[nodiscard]] std::optional<Code> specialized(CodeView peephole) const;

 private:
  void add_line(const Insn& insn, const Footprint& footprint, const State& state);
  void add_value(const Value& value);

  const Window& window_;
  /// The window's registers in the order in which it mentions them.
  std::vector<Reg> registers_;
  /// For each register: the offset of the first access through it.
  std::array<std::optional<std::int16_t>, kRegisterCount> origins_;
  /// The first address that it uses in each piece of memory, as in `Value`.
  std::vector<std::pair<std::uint64_t, std::uint64_t>> regions_;
  std::uint64_t key_ = 0;
  std::uint64_t kind_ = 0;
  int slack_ = 0;
};

}  // namespace bpftrim
