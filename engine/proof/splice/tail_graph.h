#pragma once

#include <map>
#include <memory>
#include <optional>
#include <set>
#include <vector>

#include "bpf/typed_code.h"
#include "elf/attach_properties.h"
#include "elf/replaceable_calls.h"
#include "proof/splice/program_arrays.h"

namespace bpftrim {

/// How many tail calls the kernel lets one run make. The next falls through.
constexpr int kTailCallLimit = 33;

bool is_tail_call(const Insn& insn);

/// One call of `bpf_tail_call`.
struct TailSite {
  Position at = 0;
  /// Null if the code does not show which array it is.
  const ProgramArray* array = nullptr;
  /// The values that the low 32 bits of its index can have, if the code shows that they are few.
  std::optional<std::set<std::uint32_t>> indices;
  /// Whether an extension of a global function may depend on it: it lets that function change the packet, or only runs
  /// that it does not end come to a call of the function, or nothing else lets the extension use `cb`. A verifier knows
  /// when a jump is always taken.
  bool anchors_extension = false;

  /// The programs that it can name, by slot: all that are there at first, and those that stay.
  [[nodiscard]] std::map<std::uint32_t, std::size_t> initial_targets() const;
  [[nodiscard]] std::map<std::uint32_t, std::size_t> fixed_targets() const;
  /// Whether it can name a slot that may hold any program.
  [[nodiscard]] bool is_open() const;
  /// Whether it can name anything but a fixed target.
  [[nodiscard]] bool may_miss() const;
};

/// Who calls whom in an object, and how many tail calls a run can attempt. The checker of splices trusts it.
///
/// An attempt counts whether or not its slot is filled, since kernels differ in that. A tail call in a subprogram comes
/// back to that subprogram's caller, so what follows is added. Counts stop one above the limit.
class TailGraph {
 public:
  TailGraph(Object object, std::vector<ProgramArray> arrays, const std::set<std::string>& resizable_maps = {},
            bool keeps_properties = true);
  TailGraph(const TailGraph&) = delete;
  TailGraph& operator=(const TailGraph&) = delete;
  ~TailGraph() = default;

  [[nodiscard]] const Object& object() const { return object_; }
  [[nodiscard]] const Function& function(std::size_t index) const { return object_.functions().at(index); }
  [[nodiscard]] const std::vector<ProgramArray>& arrays() const { return arrays_; }
  [[nodiscard]] const ReplaceableCalls& calls() const { return calls_; }
  /// Requires a function that is not untouchable.
  [[nodiscard]] const TypedCode& typed(std::size_t function) const { return *typed_.at(function); }
  [[nodiscard]] const std::vector<TailSite>& sites(std::size_t function) const { return sites_.at(function); }
  [[nodiscard]] const TailSite& site_at(std::size_t function, Position at) const;

  /// The functions that one calls, directly or not, without itself.
  [[nodiscard]] std::set<std::size_t> subprograms(std::size_t function) const;
  /// Whether one of those may make a tail call.
  [[nodiscard]] bool subprograms_call(std::size_t function) const;
  /// The functions that a run can enter after it has begun in this one. With `through_open_slots`, an unknown program
  /// is taken to call every slot.
  [[nodiscard]] std::set<std::size_t> reach(std::size_t function, bool through_open_slots) const;
  [[nodiscard]] bool is_in_a_slot(std::size_t program) const;

  /// What the kernel would newly note of a program if `head`, which is part of it, held the code of `target`, and would
  /// look at. It reads on after the target's name.
  [[nodiscard]] std::optional<std::string> added_property(std::size_t head, std::size_t target) const;

  /// The most attempts of a run that begins in the function.
  [[nodiscard]] int depth(std::size_t function) const { return depths_.at(function); }
  /// The same if the programs in open slots made none.
  [[nodiscard]] int known_depth(std::size_t function) const { return known_depths_.at(function); }
  /// Whether every run that begins in the function, and goes from this site to `target`, stays within the limit.
  [[nodiscard]] bool stays_within_limit(std::size_t function, const TailSite& site, std::size_t target) const;

 private:
  struct Attempts {
    int most = 0;
    /// Those before each site that a run within the limit can reach.
    std::map<Position, int> before;
  };

  void find_sites(std::size_t function);
  void find_properties();
  void anchor_control_block(std::size_t program);
  [[nodiscard]] Attempts attempts(std::size_t function, const std::vector<int>& depths, int unknown) const;
  [[nodiscard]] std::vector<int> all_depths(int unknown) const;

  Object object_;
  ReplaceableCalls calls_;
  std::vector<ProgramArray> arrays_;
  std::vector<std::unique_ptr<TypedCode>> typed_;
  std::vector<std::vector<TailSite>> sites_;
  /// By program.
  std::map<std::size_t, PropertyBounds> properties_;
  /// For each function, the programs that it is part of.
  std::map<std::size_t, std::vector<std::size_t>> owners_;
  std::vector<int> depths_;
  std::vector<int> known_depths_;
};

}  // namespace bpftrim
