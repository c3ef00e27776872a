#pragma once

#include <array>
#include <map>

#include "bpf/semantics.h"

namespace bpftrim {

/// The semantics on plain words, with one flat memory in which every byte starts as zero.
struct ProgramRunner : ConcreteDomain {
  std::array<Word, kRegisterCount> regs{};
  std::map<Word, std::uint8_t> memory;

  [[nodiscard]] Word get(Reg reg) const { return regs.at(reg); }
  void set(Reg reg, Word value) { regs.at(reg) = value; }

  [[nodiscard]] Word load(Word address, int size) const {
    Word value = 0;
    for (int i = 0; i < size; ++i) {
      if (const auto byte = memory.find(address + i); byte != memory.end()) value |= Word{byte->second} << (8 * i);
    }
    return value;
  }

  void store(Word address, int size, Word value) {
    for (int i = 0; i < size; ++i) memory[address + i] = value >> (8 * i);
  }
};

}  // namespace bpftrim
