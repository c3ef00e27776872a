#pragma once

#include "bpf/typed_code.h"
#include "passes/specialize/sampling.h"
#include "proof/specialize/fragment.h"

// Writes the fragments: the guards and samplers, which have one form, and the stages of probes. The methods of
// `FragmentChecker` say what each is for.

namespace bpftrim {

/// A part of a key that one load reads.
struct KeyWord {
  std::uint16_t offset = 0;
  std::uint8_t size = 0;
};

/// How a lookup's key is made. Only the speed of a probe depends on this being right.
struct KeyShape {
  /// No word spans two stores, since such a load would wait for both.
  std::vector<KeyWord> words;
  /// The words that are always the same.
  KeyClass constant;
  /// For an inner map: its first word is in the selector.
  std::uint32_t outer_key_size = 0;
  std::int16_t selector = 0;

  /// A load of a word into r3, with the program's own key at r2.
  [[nodiscard]] Insn load(KeyWord word) const {
    if (word.offset < outer_key_size) return make_load(word.size, 3, kFramePointer, selector);
    return make_load(word.size, 3, 2, static_cast<std::int16_t>(word.offset - outer_key_size));
  }
};

/// With `has_prefix`, the first four bytes are a word of their own.
KeyShape key_shape(const TypedCode& code, Position lookup, const LookupArguments& arguments, bool has_prefix);

Code guard_test(std::uint32_t version);
Code site_guard_test(std::uint32_t offset);
/// It tests the site guard of a frozen map, which nothing ever sets.
Code fallback_test(std::uint32_t offset);
Code site_guard_clearing(std::uint32_t offset);
/// There must be spare slots, unless the key lies in the frame and the map is known.
Code sampler_code(const Sampler& sampler, const LookupArguments& arguments, const KeyShape& shape, PrivateData& data);

/// What a stage is to do with one key.
struct StageRow {
  /// Under the stage's mask.
  Bytes key;
  /// Null where the map has no entry for it.
  const Bytes* value = nullptr;
  /// The number of its entry's guard, if the map has such guards.
  std::uint32_t guard = 0;
};

/// Writes the stages of one lookup.
class StageWriter {
 public:
  StageWriter(const KeyShape& shape, const SnapshotModel& model, int isa, PrivateData& data)
      : shape_(shape), model_(model), isa_(isa), data_(data) {}

  /// Lets only these keys go on.
  [[nodiscard]] ProbeStage filter(const KeyClass& keys, Label otherwise) const;
  /// Compares the key with each row in turn. A row with a value leaves by an exit of its own, added to `probe`.
  ProbeStage compares(const Bytes& mask, const std::vector<StageRow>& rows, Probe& probe);
  /// Looks the key up in a perfect hash. Nothing if there is none, or no room for it.
  std::optional<ProbeStage> hashed(const Bytes& mask, const std::vector<StageRow>& rows);

  /// The words that have bits in the mask.
  [[nodiscard]] std::vector<KeyWord> words_in(const Bytes& mask) const;
  /// Whether the tables have room for `hashed` on so many rows.
  [[nodiscard]] bool has_room_for(std::size_t row_count) const;

 private:
  struct RowLayout;

  void load_word(Code& code, KeyWord word, const Bytes& mask) const;
  void unless_equal(Code& code, const KeyClass& keys, Label label) const;

  const KeyShape& shape_;
  const SnapshotModel& model_;
  int isa_;
  PrivateData& data_;
};

}  // namespace bpftrim
