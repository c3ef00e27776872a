#pragma once

#include <algorithm>
#include <bit>
#include <optional>
#include <vector>

#include "bpf/insn.h"

namespace bpftrim {

/// An index into `Code`, where labels count and slots do not. As a point, it lies just before that instruction.
using Position = std::size_t;

/// Where the labels of some code stand. Each step builds several of these, so it is one flat hash table.
class LabelTable {
 public:
  explicit LabelTable(CodeView code)
      : entries_(std::bit_ceil(2 * static_cast<std::size_t>(std::ranges::count(code, Op::Label, &Insn::op)) + 1)) {
    for (Position at = 0; at < code.size(); ++at) {
      if (code[at].op != Op::Label) continue;
      Entry& entry = entries_[index_of(code[at].label)];
      has_doubles_ |= entry.is_used;
      entry = {code[at].label, true, at};
    }
  }

  [[nodiscard]] std::optional<Position> find(Label label) const {
    const Entry& entry = entries_[index_of(label)];
    return entry.is_used ? std::optional(entry.position) : std::nullopt;
  }
  [[nodiscard]] bool has_doubles() const { return has_doubles_; }

 private:
  struct Entry {
    Label label = 0;
    bool is_used = false;
    Position position = 0;
  };

  [[nodiscard]] std::size_t index_of(Label label) const {
    for (std::size_t index = label * 0x9e3779b97f4a7c15U >> 32;; ++index) {
      index &= entries_.size() - 1;
      if (!entries_[index].is_used || entries_[index].label == label) return index;
    }
  }

  std::vector<Entry> entries_;
  bool has_doubles_ = false;
};

}  // namespace bpftrim
