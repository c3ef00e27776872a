#pragma once

#include "proof/whole/execution/paths.h"

namespace bpftrim {

/// The memory that a base address leads into.
struct Region {
  enum class Kind : std::uint8_t {
    Stack,
    Context,
    Packet,
    Shared,    ///< A map's value or a global.
    Record,    ///< Reserved in a ring buffer.
    Setting,   ///< A read-only global that the application may set.
    Constant,  ///< Known bytes.
    Map,       ///< No memory: the map itself.
  };

  Kind kind = Kind::Stack;
  /// Its contents, at the address made of an epoch, `place` and the offset.
  const InputSource* source = nullptr;
  TermList place;
  std::size_t depth = 0;
  const DataItem* item = nullptr;
  /// The map itself, or the one that a value belongs to.
  const MapDefinition* map = nullptr;
  /// It is an element of a hash map.
  bool may_be_reused = false;
};

/// Where a leaf points.
struct Destination {
  /// Null for a number, which may be the address of anything that the model does not hold.
  const Region* region = nullptr;
  /// In the region, or else the number.
  Term offset{};

  [[nodiscard]] bool is(Region::Kind kind) const { return region != nullptr && region->kind == kind; }
};

/// Pointers, and the bytes behind them. A pointer is a base, which is an unknown, plus an offset.
class AddressSpace {
 public:
  explicit AddressSpace(Paths& paths) : paths_(paths), d_(paths.d) {}

  /// The same name and place give both programs the same address.
  Term base_of(const std::string& name, Region region);
  Term context();
  Term packet();
  /// What a function gets whose hook is not known.
  Term argument(Reg reg);
  Term packet_length();
  Term socket_buffer_length();
  /// Adds a frame to the state, and gives its frame pointer.
  Term push_frame();
  Term global(const DataItem& item);

  /// Gives up on a leaf that is made of an address but is no pointer.
  Destination locate(Term leaf);
  /// Holds where a number may be the address of memory that the model holds.
  Term is_exposed();
  /// Whether `read` and `write` model all that an access does.
  bool is_plain(const Destination& to, bool writes);

  /// Must come before each access, as it does in `read`, `write` and `fill`.
  void prepare_access(const Destination& at, Term length);
  /// For values that leave the stack and the registers. An address among them may come back as a number.
  void publish(const TermList& values);
  TermList read(const Destination& from, std::uint64_t count);
  Term read_byte(const Destination& from, Term distance);
  void write(const Destination& to, const TermList& bytes);
  /// Writes `length` bytes, which is a leaf.
  void fill(const Destination& to, Term length, const WriteLog::Filler& filler);
  Term word_of(std::span<const Term> bytes);
  TermList bytes_of(Term word, int size);

  // Instructions, whose `address` includes any offset that a loader patches.
  Term load(const Insn& insn, Term address, const std::string& relocated_field);
  void store(const Insn& insn, Term address, Term value);

 private:
  // address_space.cpp
  static const InputSource& packet_length_source(Inputs& inputs);
  const InputSource& kernel_memory();
  void note_overrun(const Destination& at, Term length);
  /// For an instruction. A helper may be given a null pointer.
  void note_null_access(const Destination& at);
  void note(Overrun overrun);
  void check_bounds(const Destination& at, Term length);
  /// Throws ResizedMapFound if an instruction surely reaches beyond the declared size of a map's value.
  void check_value_size(const Destination& at, int size);
  bool holds_stack_address(Term term);
  TermList address_in(const Region& region, Term offset);
  /// The indices of the frame at which an access may start.
  std::pair<int, int> stack_range(Term offset);
  void fill_stack(const Destination& to, Term length, const WriteLog::Filler& filler);

  // accesses.cpp
  Term load_context(const Insn& insn, const Destination& from, const std::string& relocated_field);
  std::optional<Term> special_field(const Insn& insn, Term offset, const std::string& relocated_field);
  Term load_foreign(const Insn& insn, const Destination& from);
  Term with_unknown_upper_half(Term value, Term address);
  /// For a narrow load that the verifier may translate to anything. `bytes` is what it usually gives.
  Term translated_load(const Insn& insn, Term place, Term bytes);
  void store_context(const Insn& insn, const Destination& to, Term value);

  Paths& paths_;
  Diagrams& d_;
  std::unordered_map<Term, Region> regions_;
  std::unordered_map<Term, bool> holds_stack_address_;
};

}  // namespace bpftrim
