#pragma once

#include "bpf/helpers.h"
#include "proof/whole/execution/address_space.h"

namespace bpftrim {

/// Calls of helpers and kfuncs. Each method gives the call's r0.
class HelperCalls {
 public:
  HelperCalls(Paths& paths, AddressSpace& memory) : paths_(paths), d_(paths.d), memory_(memory) {}

  Term call_helper(const Insn& insn);
  /// It may read r1 to r5, and read and write all that it can reach.
  Term call_unknown(const std::string& name);
  /// Holds if a socket buffer has no `size` bytes at `offset`.
  Term is_beyond_packet(const std::string& reader, Term offset, Term size);

 private:
  /// A call whose maps, pointers and sizes are leaves.
  struct Call {
    std::int64_t id = 0;
    std::string name;
    const Helper& helper;
    /// By register.
    TermList arguments;
  };

  // helper_calls.cpp
  Term dispatch(const Call& call);
  void note_blind_change(const Call& call);
  Term call_without_model(const Call& call);
  bool has_plain_arguments(const Call& call);
  Term call_by_prototype(const Call& call);
  void add_buffer(RunEvent& event, const Destination& from, Term size);
  bool is_short_output(const Call& call, Reg reg);
  void write_buffer(const Call& call, Reg reg);
  void add_pointer(const Call& call, RunEvent& event, Term pointer);
  Term answer(const Call& call);

  // special_calls.cpp
  std::optional<Term> call_on_map(const Call& call);
  void add_overhang(RunEvent& event, const Call& call, Reg reg);
  Term call_on_inner_map(const Call& call);
  std::optional<Term> read_memory(const Call& call);
  std::optional<Term> load_packet_bytes(const Call& call);
  Term reserve_record(const Call& call);
  std::optional<Term> print(const TermList& arguments);

  Paths& paths_;
  Diagrams& d_;
  AddressSpace& memory_;
  /// What lookups in maps of maps have given.
  std::map<Term, MapShape> inner_maps_;
};

}  // namespace bpftrim
