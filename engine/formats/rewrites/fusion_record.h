#pragma once

#include <optional>
#include <string>
#include <vector>

#include "formats/rewrites/record_parts.h"
#include "proof/splice/fusion.h"
#include "support/files.h"

namespace bpftrim {

/// How one result is fused from its inputs. The optimizer's steps on it are groups like any others.
struct FusionRecord {
  /// The file name of the result.
  std::string name;
  /// Whether it comes from a configuration, and goes when that no longer has it.
  bool is_declared = false;
  std::vector<RecordedSource> sources;
  /// Nothing for seccomp filters.
  std::optional<Fusion> programs;
  /// Only for seccomp filters: the architecture that they are fastest on, and the filters that stand for them.
  std::string arch;
  std::vector<Bytes> filters;
  /// Where the result was written, as in `GroupRecord::path`. The rewrite file reads and writes this line.
  std::string path;

  bool operator==(const FusionRecord&) const = default;

  /// What the groups of the fused object give as their `object`. An input may have the same file name.
  [[nodiscard]] std::string object_name() const { return name + " (fused)"; }

  // These throw InputError: for a value that one line cannot hold, for a bad line, and for lines that do not agree.
  [[nodiscard]] std::string text() const;
  void read_line(std::string_view keyword, Scanner& in);
  void require_complete() const;
};

}  // namespace bpftrim
