#pragma once

#include "random/source_file.h"

namespace bpftrim {

/// Writes C that computes a number with few possible values, and keeps the exact set of those. So it can add a mask or
/// a check that is redundant in truth, and is yet the only bound that some verifier has.
class NarrowNumber {
 public:
  /// Declares the number, and takes it through some operations and places. A check that fails jumps to `skip`.
  NarrowNumber(RandomFile& file, const std::array<std::string, 2>& subjects, std::string skip);

  /// Brings it below `capacity`, a power of two up to 64. Returns the greatest value that a verifier must allow for.
  std::uint64_t bound(std::uint64_t capacity);
  /// Leaves `value` as the only one that it can have, in a way that a verifier may not follow.
  void settle(std::uint64_t value);

  [[nodiscard]] const std::string& name() const { return name_; }
  [[nodiscard]] const std::string& text() const { return text_; }

 private:
  NarrowNumber(RandomFile& file, std::string skip, bool is_plain);

  /// In a pattern, {0} is the number, {1} the label to skip to, and the rest are `first` and `second`.
  void emit(std::string_view pattern, const std::string& first = "", const std::string& second = "");
  template <class Function>
  void map_values(Function function);
  void add(std::uint64_t addend);
  void shift_right(int bits);
  void move_below(std::uint64_t capacity);

  void start(const std::string& subject);
  void start_with_checks(const std::string& subject);
  void compute(const std::string& subject);
  void exclude_some();
  void carry(bool plainly);

  RandomFile& file_;
  std::string name_;
  std::string skip_;
  std::string text_;
  std::set<std::uint64_t> values_;
  /// Only such things happen to it as every verifier follows, so it needs no last check.
  bool is_plain_;
};

}  // namespace bpftrim
