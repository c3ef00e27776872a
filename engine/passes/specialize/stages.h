#pragma once

#include "passes/specialize/key_shape.h"

namespace bpftrim {

/// What a stage is to do with one key.
struct StageRow {
  /// Under the stage's mask.
  Bytes key;
  /// Null where the map has no entry for it.
  const Bytes* value = nullptr;
};

/// Writes the stages of one lookup.
class StageWriter {
 public:
  StageWriter(const KeyShape& shape, const SnapshotModel& premise, int isa, PrivateData& data)
      : shape_(shape), premise_(premise), isa_(isa), data_(data) {}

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
  const SnapshotModel& premise_;
  int isa_;
  PrivateData& data_;
};

}  // namespace bpftrim
