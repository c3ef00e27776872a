#pragma once

#include "proof/whole/words/inputs.h"

namespace bpftrim {

/// All that one program writes outside its stack. A source gives the contents at the start, and its arguments are the
/// address. Each write carries the condition of its path, so one log serves all paths.
class WriteLog {
 public:
  /// The byte at a distance, which is a leaf, from the start of a range.
  using Filler = std::function<Term(Term)>;
  static constexpr std::size_t kEnd = SIZE_MAX;

  struct Write {
    std::size_t time = 0;
    Term guard{};
    /// Leaves.
    TermList address;
    Term value{};
    /// With a filler, the write covers `length` bytes.
    Filler filler;
    Term length{};
  };
  struct ByName {
    bool operator()(const InputSource* a, const InputSource* b) const { return a->name < b->name; }
  };

  WriteLog(Diagrams& diagrams, Inputs& inputs) : diagrams_(diagrams), inputs_(inputs) {}

  /// The contents after the writes before `time`. It is right only where `guard` holds.
  Term read(Term guard, const InputSource& source, const TermList& address, std::size_t time = kEnd) const;
  void write(Term guard, const InputSource& source, const TermList& address, Term value);
  void fill(Term guard, const InputSource& source, const TermList& address, Term length, const Filler& filler);

  [[nodiscard]] std::size_t now() const { return time_; }
  [[nodiscard]] const std::map<const InputSource*, std::vector<Write>, ByName>& writes() const { return writes_; }

 private:
  Term covers(const Write& write, const TermList& address) const;
  Term read_leaves(Term guard, const InputSource& source, const TermList& address, std::size_t time) const;

  Diagrams& diagrams_;
  Inputs& inputs_;
  std::map<const InputSource*, std::vector<Write>, ByName> writes_;
  std::size_t time_ = 0;
};

}  // namespace bpftrim
