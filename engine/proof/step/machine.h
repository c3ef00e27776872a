#pragma once

#include <array>
#include <map>
#include <memory>
#include <optional>
#include <tuple>
#include <vector>

#include "bpf/helpers.h"
#include "proof/step/memory.h"
#include "proof/step/step.h"

namespace bpftrim {

/// Something that the outside can see or decide: a call, the exit, an access to memory that is not private, or an
/// instruction that a loader patches. The old and the new code must raise the same events in the same order, so the
/// k-th event's results are the same unknowns in both.
struct Event {
  /// The instruction, without what may differ, such as its registers.
  Insn shape;
  std::vector<Term> operands;
  /// The packet and shared memory as the event found them, if it can reach them.
  std::vector<SymbolicMemory> memories;
};

/// Symbolic execution along one path: runs instructions on terms.
class SymbolicMachine {
 public:
  using Word = Term;

  /// A machine of which nothing is known but its types.
  SymbolicMachine(Terms& terms, const TypeState& types, const Environment& environment, const Rules& rules);

  /// The new code's machine at a cut: like this one, but for what may differ, and what `cut` claims of that.
  [[nodiscard]] SymbolicMachine counterpart(RegSet differing_registers, const StackSet& differing_stack,
                                            const Cut& cut) const;
  /// Writes a fact into the terms of a machine that has not run, where they can show it. Any state of which the fact
  /// holds is still among those that the machine stands for, and the solver is left with less to find out.
  void build_in(const Fact& fact);
  /// Takes a claim about the old `code` for granted.
  void hold(const HeldAddress& held, CodeView code);
  /// From now on a load of frozen data is no event, and nor is that of its address. `is_met` is set if one runs.
  void trust_frozen_data(bool& is_met) { met_frozen_data_ = &is_met; }
  /// From now on a plain atomic add to shared memory runs as a load, an add and a store.
  void split_atomic_adds() { splits_atomic_adds_ = true; }

  /// From now on an access is known by its address, however that is divided between a pointer and an offset. A helper
  /// ignores the upper half of a narrow argument, and returns no more than the length of its buffer. The packet
  /// lies past the first page, and ends less than 4 GiB after its start.
  void admit_repairs() { admits_repairs_ = true; }

  /// From now on calls may run by their models, as call_models.cpp says. It comes before all else that sets the state.
  /// `writes_packet` is whether the function `writes_packet_directly`.
  void admit_models(bool writes_packet);
  /// For a path on which a term is 1. If that shows two words to be equal, the registers hold only one of them.
  void unify_by(Term truth);
  /// 1 if a model covers the call that is about to run, else 0.
  Term is_modelled(const Insn& call);
  /// Runs a call of which that is 1.
  void run_modelled(const Insn& call);
  /// Runs a call that `only_reads` without an event. What it gives is like nothing else.
  void run_unseen(const Insn& call);
  /// What a helper with `Effect::Fixed` gives.
  [[nodiscard]] Term fixed_answer(std::uint64_t helper) const;

  // Those of map_entries.cpp.
  /// Runs a call as an event, and remembers it if it is a lookup.
  void run_remembered(const Insn& call);
  /// Runs a lookup, or an update that `may_skip_write_back`, without an event. Unless it repeats a remembered lookup,
  /// no machine behaves as this one.
  void run_repeated(const Insn& call);
  [[nodiscard]] Term knows_entry(const Fact& fact) const { return is_known(entry_in(fact)); }

  /// Runs anything but a conditional jump.
  void run(const Insn& insn);
  /// Runs a conditional jump, and gives 1 if it is taken.
  Term decide(const Insn& insn);
  /// Shows the packet and shared memory to the outside, as the end of a path does.
  void finish();

  /// Holds if the outside cannot tell this machine's run from that of `original`.
  [[nodiscard]] Term behaves_as(const SymbolicMachine& original) const;

  [[nodiscard]] const TypeState& types() const { return types_; }
  [[nodiscard]] const SymbolicStack& stack() const { return stack_; }
  [[nodiscard]] Term read(Place place) const;
  /// What a claim about the old `code` says that its register holds.
  [[nodiscard]] Term held_word(const HeldAddress& held, CodeView code) const;
  /// The word of this, the old code's machine, that a register of the new code is claimed to agree with.
  [[nodiscard]] Term agreed_word(const Agreement& agreed) const;
  /// Of the last instruction that ran, jumps aside.
  [[nodiscard]] const Footprint& footprint() const { return footprint_; }

  // The machine of the semantics.
  [[nodiscard]] Term constant(std::uint64_t value) const { return terms_->constant(value); }
  [[nodiscard]] Term apply(Prim prim, Term a, Term b) const { return terms_->apply(prim, a, b); }
  [[nodiscard]] Term select(Term condition, Term a, Term b) const { return terms_->select(condition, a, b); }
  [[nodiscard]] Term get(Reg reg) const { return regs_.at(reg); }
  void set(Reg reg, Term value) { regs_.at(reg) = value; }
  Term load(Term address, int size);
  void store(Term address, int size, Term value);

  // The machine of the helpers' models.
  [[nodiscard]] Term is_linear(Term end) const;
  Term load_packet(Term offset, int size);
  void store_packet(Term offset, int size, Term value);
  Term load_buffer(Reg reg, int index, int size);
  void store_buffer(Reg reg, int index, int size, Term value);

 private:
  /// What a lookup gives.
  struct KnownEntry {
    RefId map = kNoRef;
    int key_size = 0;
    std::vector<Term> key;
    Term value{};
  };
  /// With the key that the frame holds now.
  [[nodiscard]] KnownEntry entry_in(RefId map, int begin, int size, Term value) const;
  [[nodiscard]] KnownEntry entry_in(const Fact& fact) const;
  [[nodiscard]] Term have_same_key(const KnownEntry& a, const KnownEntry& b) const;
  [[nodiscard]] Term is_known(const KnownEntry& entry) const;

  [[nodiscard]] Term packet_start(Term context) const;
  [[nodiscard]] Term packet_end(Term context) const;
  /// In the packet of the context in r1.
  [[nodiscard]] Term packet_address(Term offset) const;
  /// Says whether the load is of the packet's start or end, and has run.
  bool run_packet_bound_load(const Insn& load);
  /// What a lookup gives in the array in r1, if it is one.
  std::optional<Term> array_value();
  Term run_model(const Helper& helper);
  Term run_word_sum();
  void run_update_in_place();
  /// Ends a call that was no event.
  void return_from(const Insn& call, Term result);
  Term unseen_word();
  Term load_shared(Term address, int size);
  void store_shared(Term address, int size, Term value);

  // The model of kernel memory, in kernel_reads.cpp.
  [[nodiscard]] bool has_kernel_memory() const { return kernel_epochs_ && kernel_epoch_ <= UINT16_MAX; }
  /// After an event, or else after a store that raises none.
  void renew_kernel_memory(Term address = {}, int size = 0, Term value = {});
  [[nodiscard]] Term kernel_unknown(unknown::Family family, Term address, int size) const;
  [[nodiscard]] Term kernel_word(Term address, int size) const;
  /// What a loader writes into each instruction with this CO-RE record.
  [[nodiscard]] Term relocated_immediate(RefId ref) const;
  /// Whether it is a call of `probe_read_kernel` or of the cast that the model covers.
  [[nodiscard]] bool is_direct_read(const Insn& call) const;
  Term run_direct_read(const Insn& call);
  /// Says whether it is a protected load, or sets the cast's type or the load-time test, and has run.
  bool run_direct_read_line(const Insn& insn);

  [[nodiscard]] bool is_ordinary(const Insn& insn) const;
  /// What an instruction that `loads_address` gives, wherever it stands.
  [[nodiscard]] Term address(const Insn& load) const;
  [[nodiscard]] bool points_to_frozen_data(Term pointer, int size) const;
  [[nodiscard]] Term frozen_word(Term pointer, int size) const;
  void run_address_load(const Insn& insn);
  void run_variable_shift(const Insn& insn);
  /// For the load of a packet pointer that has just run.
  void keep_packet_in_place(const Insn& load);
  void run_context_load(const Insn& insn);
  /// The access without an offset, and the pointer that it then goes through, if repairs are admitted.
  [[nodiscard]] std::pair<Insn, Term> by_pointer(Insn access) const;
  [[nodiscard]] Term argument(const Insn& insn, Reg reg) const;
  void run_event(const Insn& insn);
  void raise(const Insn& shape, std::vector<Term> operands, bool reaches_memory);
  /// One of the results of the last event.
  Term result(int index, unknown::Family family = unknown::Family::Result);
  std::optional<Term> value_of(Type type);

  Terms* terms_;
  const Environment* environment_;
  bool merges_shared_;
  bool reads_directly_;
  bool splits_atomic_adds_ = false;
  bool admits_repairs_ = false;
  bool admits_models_ = false;
  bool may_write_packet_ = false;
  bool* met_frozen_data_ = nullptr;
  /// The number of the last event that may have moved the packet.
  std::uint32_t packet_epoch_ = 0;
  /// Stands for all that may have changed kernel memory on this path. It has 16 bits in the name of an unknown.
  std::uint32_t kernel_epoch_ = 0;
  /// The epoch after each epoch and change, so that both versions number them alike. Only under direct reads.
  using KernelChange = std::tuple<std::uint32_t, std::size_t, Term, int, Term>;
  std::shared_ptr<std::map<KernelChange, std::uint32_t>> kernel_epochs_;
  /// What the running model has read of a map value or a global.
  Term shared_buffer_{};
  /// Names the next word that no other is known to equal. The two versions count apart.
  std::uint32_t unseen_words_ = 0;

  TypeState types_;
  /// Of the instruction that is running.
  Footprint footprint_;
  std::array<Term, kRegisterCount> regs_{};
  SymbolicStack stack_;
  SymbolicMemory packet_{0};
  SymbolicMemory shared_{1};
  std::vector<Event> events_;
  struct ContextLoad {
    std::size_t event = 0;
    Term value{};
    bool is_packet_pointer = false;
    bool is_wide = false;
  };
  /// Those since the last store or call.
  std::vector<ContextLoad> context_loads_;
  /// The addresses that are known to have been loaded. To load one again is no event.
  std::vector<Term> addresses_;
  /// The lookups since the last line that `may_change_entries`.
  std::vector<KnownEntry> entries_;
  /// What must hold for the calls that ran without an event to have needed none.
  Term presumed_ = Terms::kTrue;
};

}  // namespace bpftrim
