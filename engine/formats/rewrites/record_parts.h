#pragma once

#include <string>

#include "support/scanner.h"

// What the records of a rewrite file have in common.

namespace bpftrim {

/// An input of a fusion or a specialization.
struct RecordedSource {
  std::string path;
  /// Of its code.
  std::string digest;
  bool operator==(const RecordedSource&) const = default;

  /// Reads what follows "from".
  static RecordedSource parse(Scanner& in);
  /// The whole line.
  [[nodiscard]] std::string text() const;
};

/// A value that the result depends on must come back as it was. Throws InputError if it would not.
const std::string& exact(const std::string& value);

/// The next word, which must be a digest.
std::string parse_digest(Scanner& in);
/// The rest of the line, which must be a file name.
std::string parse_result_name(Scanner& in);

}  // namespace bpftrim
