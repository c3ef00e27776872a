#pragma once

#include "proof/whole/equivalence.h"
#include "proof/whole/execution/behaviour.h"

namespace bpftrim {

/// One way in which two programs might differ. They are equivalent if no input makes any such condition hold.
struct Obligation {
  Term condition{};
  /// "the return value", or the reason for a gap.
  std::string subject;
  bool is_gap = false;
};

/// `result_size` is how many bytes of r0 count. Conditions that are false as they stand are left out.
std::vector<Obligation> obligations_of(Diagrams& diagrams, Inputs& inputs, const Behaviour& before,
                                       const Behaviour& after, int result_size);

/// Where either program writes to one source.
struct Written {
  const InputSource* source = nullptr;
  /// Each address, with the condition under which it is written.
  std::map<TermList, Term> addresses;
};
std::vector<Written> written_by_either(Diagrams& diagrams, Inputs& inputs, const Behaviour& before,
                                       const Behaviour& after, RunEvent::ReadSet read_set);

/// What a user would see differ between two runs on one witness, if that is certain: "the return value is 1 in the old
/// program and 2 in the new".
std::optional<std::string> visible_difference(Diagrams& diagrams, Inputs& inputs, const Behaviour& before,
                                              const Behaviour& after, int result_size);

/// The part of the witness that the runs have read.
std::vector<InputPart> consulted_input(const Inputs& inputs);

}  // namespace bpftrim
