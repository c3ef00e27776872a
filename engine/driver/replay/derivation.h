#pragma once

#include "driver/input.h"
#include "driver/report.h"

namespace bpftrim {

/// A digest of an input's code. Source lines do not count.
std::string source_digest(const Input& object);

/// A recorded fusion or specialization, the files that stand for its inputs, and where its result goes.
struct Derivation {
  // One of these is set.
  const FusionRecord* fusion = nullptr;
  const SpecializationRecord* specialization = nullptr;
  std::vector<std::filesystem::path> inputs;
  std::filesystem::path output;

  [[nodiscard]] std::string_view kind() const { return fusion != nullptr ? "fusion" : "specialization"; }
  [[nodiscard]] const std::string& name() const { return fusion != nullptr ? fusion->name : specialization->name; }
  [[nodiscard]] std::vector<RecordedSource> sources() const {
    return fusion != nullptr ? fusion->sources : std::vector{specialization->source};
  }
  [[nodiscard]] bool is_of_filters() const { return fusion != nullptr && !fusion->programs; }
};

struct ReplayedDerivation {
  /// One for each of the report's outputs.
  std::vector<Bytes> files;
  ReplayReport::Derived report;
  std::vector<std::string> assumptions;
  std::vector<Premises> premises;

  /// Proves and takes the steps that `file` has for the fused or specialized object, and adds the result.
  void add_result(const Input& derived, const RewriteFile& file, std::size_t threads);
};

// These make the result again and prove it, with no search, kernel or clock. They throw as `replay` does.

/// Inputs that have changed are fused anew with the recorded options, and named in the report.
ReplayedDerivation replay_fusion(const Derivation& task, const RewriteFile& file, std::size_t threads);
/// An input that no longer gives the recorded result stays as compiled, and the report says why.
ReplayedDerivation replay_specialization(const Derivation& task, const RewriteFile& file, std::size_t threads);

/// What `apply` makes of its inputs, and so what `verify` expects.
struct ReplayPlan {
  /// The objects that have results of their own, and where those go.
  std::vector<Input> objects;
  std::vector<std::filesystem::path> outputs;
  std::vector<Derivation> derivations;
  /// A line for each file that is skipped, and for each fusion that has only some of its inputs.
  std::vector<std::string> warnings;
};

/// If `out` is a file that stands for a fusion or a specialization, the plan is that alone. Otherwise it has every
/// object that is not merely an input of those, and for a folder each whose inputs are there. `file` must outlive the
/// plan.
ReplayPlan plan_replay(const std::vector<std::filesystem::path>& paths, const std::filesystem::path& out,
                       const RewriteFile& file);

// What the commands need to know of an object that may be specialized.

/// Its manifest and its copies of maps. Empty if it has none.
Bytes tables_of(const Object& object);

/// Of its code and its tables. Source lines do not count.
std::string specialized_digest(const Input& specialized);

/// What a test run must store to arm it, beside the entries that it was specialized for.
std::vector<MapEntry> arming_entries(const Object& object);

}  // namespace bpftrim
