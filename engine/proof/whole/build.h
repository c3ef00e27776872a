#pragma once

#include "bpf/flow.h"
#include "elf/linkage.h"

namespace bpftrim {

/// The maps that the code shows not to have their declared sizes once they are loaded.
struct ResizedMaps {
  /// The arrays that may have any length.
  std::set<std::string> longer;
  /// By map and register of a helper, which is r2 for the key and r3 for the value: the offsets beyond the declared
  /// size that the code uses.
  std::map<std::pair<std::string, Reg>, std::set<std::uint64_t>> wider;

  void add(const ResizedMaps& other);
  [[nodiscard]] bool is_wider(const std::string& map) const;
};

/// One of the two objects, as far as its meaning goes.
struct Build {
  std::vector<Function> functions;
  Linkage linkage;
  Declarations declarations;
  ResizedMaps resized_maps;
  /// The names of the data sections that programs can write, by their numbers.
  std::map<std::size_t, std::string> writable_sections;

  static Build of(const Object& object);

  [[nodiscard]] std::optional<std::size_t> find(const std::string& name) const;
  /// The function, and all that a loader links to it.
  [[nodiscard]] std::vector<std::size_t> reach(std::size_t function) const {
    return reachable_functions(functions, function);
  }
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
