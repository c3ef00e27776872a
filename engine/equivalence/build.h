#pragma once

#include "object/declarations.h"

namespace bpftrim {

/// One of the two objects, as far as its meaning goes.
struct Build {
  std::vector<Function> functions;
  Linkage linkage;
  Declarations declarations;

  static Build of(const Object& object);

  [[nodiscard]] std::optional<std::size_t> find(const std::string& name) const;
  /// The function, and all that a loader links to it.
  [[nodiscard]] std::vector<std::size_t> reach(std::size_t function) const;
  [[nodiscard]] const LinkTarget& target(std::size_t function, const Insn& insn) const {
    return linkage.functions[function].targets.at(insn.ref - 1);
  }
  /// The item that the address in an `ld_imm64` lies in, or just past, and the offset in it. Null if there is none.
  [[nodiscard]] std::pair<const DataItem*, std::uint64_t> item_at(const LinkTarget& target, std::int64_t addend) const;

  /// A text that two builds share only if the function and all that it reaches are the same code on the same things.
  /// Nothing if some of it is not understood.
  [[nodiscard]] std::optional<std::string> identity(std::size_t function) const;
  /// Those that the function reaches and that no instruction names: exception callbacks.
  [[nodiscard]] std::vector<std::size_t> unnamed_callees(std::size_t function) const;
};

}  // namespace bpftrim
