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

/// Something that both programs must do in the same order and with the same operands: mostly a call.
struct RunEvent {
  enum class Kind : std::uint8_t {
    Effect,   ///< Its absence is a difference that a user can see.
    Quiet,    ///< It changes nothing, or nothing that a program running alone could tell.
    Store,    ///< Another value at the same place is a difference. Any other mismatch may be none.
    Obscure,  ///< Not understood well enough to say that a mismatch matters.
  };
  /// The memory that it reads and leaves as it is.
  enum class ReadSet : std::uint8_t { Nothing, Packet, Everything };

  std::string name;
  Kind kind = Kind::Effect;
  ReadSet read_set = ReadSet::Nothing;
  /// Numbers and pointers.
  TermList arguments;
  /// The bytes of the buffers that it reads.
  TermList bytes;
  /// What it may or may not depend on.
  TermList surroundings;

  Term guard{};
  /// How many came before it on its path.
  Term position{};
  /// How often each kind of memory had started afresh before it. Reads and writes are told apart by these counts, so
  /// they keep their places between events only if both programs count alike.
  TermList epochs;
  /// Of the write log.
  std::size_t time = 0;
};

/// Paths that the model cannot follow. A proof must show that no input takes them.
struct Gap {
  Term guard{};
  std::string reason;
};

/// Paths on which an access leaves its memory.
struct Overrun {
  Term condition{};
  std::size_t function = 0;
  std::uint32_t slot = 0;
  /// "the packet". Empty for a null pointer.
  std::string memory;
  Term offset{};
  Term length{};
  Term size{};
  /// Nothing before it has read a value that a kernel might not give.
  bool is_certain = false;
};

/// All that can be seen of one program's run, as a function of the inputs.
struct Behaviour {
  /// What tells the current value of a hash map's key from those that it has replaced.
  struct Liveness {
    const InputSource* present = nullptr;
    const InputSource* changes = nullptr;
  };

  Behaviour(Diagrams& diagrams, Inputs& inputs) : log(diagrams, inputs) {}

  /// Holds where the run reaches its exit without a gap.
  Term finished{};
  Term result{};
  Term event_count{};
  std::vector<RunEvent> events;
  WriteLog log;
  std::vector<Gap> gaps;
  /// Only if the run was to note them.
  std::vector<Overrun> overruns;
  /// By the source of the map's values.
  std::map<const InputSource*, Liveness> hash_maps;
  /// It read something for which the model allows more values than a kernel would give.
  bool is_overapproximate = false;
};

/// How the names of atomic operations start.
constexpr std::string_view kAtomicEvent = "an atomic operation";
/// The names of the two sources that `ReadSet::Packet` covers.
constexpr std::string_view kPacketSource = "packet", kContextSource = "context";
/// The names of the sources of fresh stack frames start with this.
constexpr std::string_view kUnwrittenSource = "unwritten ";
constexpr std::string_view kLengthSource = "packet length";

}  // namespace bpftrim
