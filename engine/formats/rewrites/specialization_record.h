#pragma once

#include <string>

#include "formats/rewrites/record_parts.h"
#include "proof/specialize/specialization.h"

namespace bpftrim {

/// How one result is specialized from its input. The optimizer's steps on it are groups like any others.
struct SpecializationRecord {
  /// The file name of the result.
  std::string name;
  /// Whether it comes from a configuration, and goes when that no longer has it.
  bool is_declared = false;
  RecordedSource source;
  /// A digest of the specialized object's code and tables, before the optimizer's steps.
  std::string result;
  /// It has no samplers, and derives its version from the snapshots.
  Specialization specialization;
  /// Where the result was written, as in `GroupRecord::path`. The rewrite file reads and writes this line.
  std::string path;

  bool operator==(const SpecializationRecord&) const = default;

  /// What the groups of the specialized object give as their `object`. Its input may have the same file name.
  [[nodiscard]] std::string object_name() const { return name + " (specialized)"; }

  // These throw InputError: for a value that one line cannot hold, for a bad line, and for a line that is missing.
  [[nodiscard]] std::string text() const;
  void read_line(std::string_view keyword, Scanner& in);
  void require_complete() const;
};

/// In the order of memory, with a blank after every four bytes.
std::string hex_words(ByteView bytes);

}  // namespace bpftrim
