#pragma once

#include <memory>

#include "driver/fuse/fusion_job.h"
#include "passes/specialize/specializer.h"

namespace bpftrim {

/// One specialization, from a command line or from the configuration.
struct SpecializationJob {
  DeclaredSpecialization declared;
  std::filesystem::path output;
  Input input;
  /// Set while tail calls are to be fused, or are.
  std::optional<FusionJob> fusion;
  /// Of the input, and after `specialize` of the fused object if there is one.
  std::unique_ptr<Specializer> specializer;
  /// As it was asked for, and after `specialize` as it is.
  SpecializationRecord record;
  /// The capture, or else one plain packet, with the dumps, the slots and the warm-ups.
  Workload workload;
  /// The names of the programs that run on it.
  std::vector<std::string> entries;
  /// What both versions run under: the default configuration, with the constants.
  LoadSetup setup;
  std::vector<std::string> warnings;
  Deadline deadline;
  /// The maps whose dumps the deadline left no time to read.
  std::vector<std::string> unread_maps;

  // What `specialize` did.
  SpecializationReport report;
  std::size_t table_bytes = 0;
  /// The deadline came first, so the result has the compiled code, and only the values of the constants are set.
  bool is_late = false;

  // What `compare` found. Without a kernel, `unmeasured` says why nothing ran.
  std::optional<KernelName> ran_on;
  std::vector<BenchResult> gains;
  std::string unmeasured;

  /// Reads the object, the dumps and the capture. Throws InputError.
  SpecializationJob(DeclaredSpecialization what, std::filesystem::path result, const SearchRequest& search);

  /// Finds what is wrong with fusing, before a kernel is started. Where every call must stay, that is only a warning.
  void try_fusing(const SearchRequest& search);

  /// Fuses, finds the hot keys, and returns the specialized object, which every kernel accepts. See also `is_late`.
  Input specialize(const SearchRequest& search, const Kernels& kernels, KernelVersion oldest,
                   std::vector<NamedSetup> setups);

  /// The indices of `entries` in a version of the object.
  [[nodiscard]] std::vector<std::size_t> entries_in(const Object& object) const;
  /// Null if nothing is fused.
  [[nodiscard]] const FusionReport* fusion_report() const {
    return fusion && fusion->fused ? &fusion->fused->report : nullptr;
  }

  /// Runs the final object, armed, beside the compiled one on the capture, and times both where a kernel can. Returns
  /// what they disagree on, if anything.
  std::optional<std::string> compare(const Object& result, const Kernels& kernels);
};

/// Why a specialization of `file` is not as `config` declares it, if there is such a specialization.
std::optional<std::string> undeclared_specialization(const Config& config, const RewriteFile& file);

struct SpecializeRequest {
  /// Nothing for all that the configuration declares.
  std::optional<DeclaredSpecialization> specialization;
  /// The result, or the folder for the declared ones.
  std::filesystem::path output;
  SearchRequest search;
};

struct SpecializeResult {
  std::vector<SpecializationJob> jobs;
  /// Of the specialized objects, one for each job.
  OptimizeReport optimized;
  /// How a result departs from its input on the capture, if one does. Nothing has been written then.
  std::optional<std::string> disagreement;
};

/// Specializes, optimizes the results in one search, runs them beside their inputs, and writes them and the rewrite
/// file.
SpecializeResult specialize_files(const SpecializeRequest& request, const Frontend& frontend);

/// What the programs of an object do with each map.
struct SiteListing {
  std::string input;
  std::unique_ptr<Specializer> specializer;
};

SiteListing list_sites(const std::filesystem::path& object, const SearchRequest& search, const Frontend& frontend);

}  // namespace bpftrim
