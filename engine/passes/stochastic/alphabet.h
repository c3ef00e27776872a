#pragma once

#include "passes/stochastic/test_oracle.h"

namespace bpftrim {

/// The registers, constants and addresses that a replacement of one window is likely to need.
struct Alphabet {
  struct Address {
    Reg base = 0;
    std::int16_t off = 0;
    bool operator==(const Address&) const = default;
  };

  Alphabet(const TestOracle& oracle, const Rules& rules);

  /// The body's inputs, and other registers that hold something which the body uses or computes.
  std::vector<Reg> inputs;
  /// Those that the body writes, and one that is dead.
  std::vector<Reg> outputs;
  /// Both of these together.
  std::vector<Reg> registers;
  std::vector<std::int32_t> constants;
  std::vector<std::int64_t> wide_constants;
  std::vector<Address> load_addresses;
  std::vector<Address> store_addresses;
  std::vector<Alu> operations;
  std::vector<Cond> conditions;
  std::vector<std::uint8_t> compare_sizes;
  bool has_signed_loads = false;
  bool has_atomic_add = false;
  /// The registers that hold a value at the start, and those among them that hold a pointer.
  RegSet initialized = 0;
  RegSet pointers = 0;

 private:
  void add_registers(const Window& window, const std::vector<Value>& values);
  void add_constant(std::uint64_t word);
  void add_constants(const TestOracle& oracle, const std::vector<Value>& values);
  void add_addresses(const State& start, const Insn& access, const Value& base);
  void add_operations(const Window& window, const Rules& rules);
};

}  // namespace bpftrim
