#pragma once

#include <optional>
#include <string>
#include <vector>

#include "formats/seccomp/target.h"
#include "proof/specialize/specialization.h"
#include "proof/splice/fusion.h"
#include "support/files.h"
#include "support/scanner.h"

// The records of fusions and specializations in a rewrite file.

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

/// The lines that give the options of a fusion of programs, each after `prefix`.
std::string fusion_options_text(const Fusion& fusion, std::string_view prefix);
/// Reads what follows the prefix of one of those.
void read_fusion_option(Fusion& fusion, std::string_view keyword, Scanner& in);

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
  /// Only if some input is a JSON profile. `arch` is then the machine that it is compiled for.
  ProfileTarget target;
  ProfileBuild build;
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
  /// If it is set, the input's tail calls are fused first, and the specialization is of that object.
  std::optional<Fusion> fusion;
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
