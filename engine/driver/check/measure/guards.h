#pragma once

#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "elf/object.h"

// Which branches does a verifier decide from what it knows at load time? The answer is a guess, since it follows
// values within one function only, and where ways join it keeps the first. No verdict rests on it: it chooses the
// values that are worth a load, and names the cause of code that was not walked.

namespace bpftrim {

/// A section and an offset in it.
using DataPlace = std::pair<std::size_t, std::uint64_t>;

/// A branch on a constant in `.rodata`, or on something that the loader asks the kernel.
struct BranchGuard {
  /// An instruction with its constant operand.
  using Operation = std::pair<Insn, std::uint64_t>;

  /// The name of a CO-RE record or of an extern. Empty for a constant.
  std::string of_kernel;
  DataPlace place;
  /// The load from there, and what is computed of it.
  std::vector<Operation> operations;
  /// Whether those and the branch, which comes last, are all that decides.
  bool is_exact = true;

  /// What the operations before the branch give, with this content of the section.
  [[nodiscard]] std::uint64_t tested_value(ByteView section) const;
  /// Requires `is_exact`.
  [[nodiscard]] bool jumps(ByteView section) const;
};

struct FunctionGuards {
  /// Every address of data that it takes, also if it does not decode.
  std::set<DataPlace> addresses;
  /// The constants that it loads.
  std::set<DataPlace> loaded;
  /// By the slot of the branch.
  std::map<std::uint32_t, BranchGuard> guards;
  /// The functions that it calls or takes the address of.
  std::set<std::size_t> callees;
};

/// Those of one object's functions, each found when it is first asked for.
class ObjectGuards {
 public:
  explicit ObjectGuards(Object object) : object_(std::move(object)) {}

  [[nodiscard]] const Object& object() const { return object_; }
  /// A function that no loader could link has none.
  const FunctionGuards& of(std::size_t function);
  /// A program, and all that it calls.
  std::set<std::size_t> reach(std::size_t program);

 private:
  Object object_;
  std::map<std::size_t, FunctionGuards> functions_;
};

}  // namespace bpftrim
