#pragma once

#include <deque>
#include <string>

#include "proof/whole/words/diagrams.h"
#include "smt/solver.h"

namespace bpftrim {

using Numbers = std::vector<std::uint64_t>;

/// An uninterpreted function that a run depends on: the packet's bytes by offset, a map's values by key and offset, a
/// helper's results by the number of the call. Both programs get the same function for the same name.
struct InputSource {
  /// A proof covers every value. A counterexample must also be one that a kernel could give.
  enum class Range : std::uint8_t {
    Any,
    Usual,   ///< Only `usual`. Other values exist to keep proofs sound.
    Status,  ///< Zero or a negative error number.
    Length,  ///< That of a packet.
    Steady,  ///< The same whatever the first argument, which counts the calls that might have changed it.
  };
  /// What a difference in its contents means, where a program can write it.
  enum class Visibility : std::uint8_t {
    Visible,
    Hidden,    ///< It stands in the way of a proof, but does not show that the programs differ.
    Retained,  ///< The same, and only where the old program wrote it.
    Private,   ///< The model's own notes, which are not compared.
  };

  std::string name;
  /// In bits. With none, it is zero until a program writes it.
  int width = 64;
  Range range = Range::Any;
  Visibility visibility = Visibility::Visible;
  /// Its last argument is an offset, and its values are bytes.
  bool is_memory = false;
  /// How many of them a counterexample lists, even if the programs read fewer.
  std::uint64_t extent = 0;
  /// The value that a counterexample has if it can. For `Range::Usual`, unset means zero.
  std::function<Term(const TermList&)> usual;
  /// Words for the arguments, without an offset. If unset, the name serves.
  std::function<std::string(const Numbers&)> label;

  [[nodiscard]] std::string describe(const Numbers& arguments) const { return label ? label(arguments) : name; }
};

/// Values of sources, by name and arguments.
using Witness = std::map<std::pair<std::string, Numbers>, std::uint64_t>;

/// What the two programs are run on: unknowns, or the values of a witness.
class Inputs {
 public:
  /// One use of a source, for which a variable stands.
  struct Use {
    const InputSource* source = nullptr;
    TermList arguments;
    Term value{};
    bool is_address = false;
  };

  /// With a witness, every value is a constant but for addresses.
  explicit Inputs(Diagrams& diagrams, const Witness* witness = nullptr) : diagrams_(diagrams), witness_(witness) {}

  [[nodiscard]] bool is_concrete() const { return witness_ != nullptr; }
  /// The source of that name. The first definition counts.
  const InputSource& source(InputSource definition);
  Term read(const InputSource& source, const TermList& arguments = {});
  /// A value that stays unknown even with a witness. The arguments are leaves.
  Term unknown(const InputSource& source, const TermList& arguments, bool is_address = false);
  /// The use that a variable stands for.
  [[nodiscard]] const Use& use_of(const Node& variable) const { return uses_.at(variable.value); }
  /// The arguments as numbers, if all are constants.
  std::optional<Numbers> numbers(const TermList& arguments);
  /// The part of the witness that the programs have read, with the defaults that filled its gaps.
  [[nodiscard]] const Witness& consulted() const { return consulted_; }
  [[nodiscard]] const InputSource& source_named(const std::string& name) const { return sources_.at(name); }

 private:
  Term read_leaves(const InputSource& source, const TermList& arguments);

  Diagrams& diagrams_;
  const Witness* witness_;
  Witness consulted_;
  std::map<std::string, InputSource> sources_;
  std::deque<Use> uses_;
  std::map<std::pair<const InputSource*, TermList>, Term> values_;
};

/// "name", or "name after 2 calls that may change it".
std::string in_epoch(const std::string& name, std::uint64_t epoch);

/// An offset about which nothing is known, so that what holds at it holds at all of them.
Term any_offset(Inputs& inputs);

/// Which inputs a search may choose from.
enum class Realism : std::uint8_t {
  Any,       ///< All of them, as a proof needs.
  Possible,  ///< Those that a kernel could give.
  Plain,     ///< Those that are also easy to set up: short packets, usual values.
};

struct SoughtInput {
  Satisfiable satisfiable = Satisfiable::Unknown;
  Witness witness;
};

/// Looks for an input under which `goal` holds.
///
/// Each use of a source is a variable of its own. That equal arguments give equal values is told to the solver only
/// where an answer has broken it, so the computation of a key stays out of most formulas. This is Ackermann's
/// reduction, done lazily.
SoughtInput find_input(Diagrams& diagrams, Inputs& inputs, Solver& solver, Term goal, Realism realism = Realism::Any);

}  // namespace bpftrim
