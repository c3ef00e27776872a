#pragma once

#include "driver/optimize/search_job.h"
#include "formats/seccomp/policies.h"
#include "kernel/acceptance.h"
#include "passes/fuse/fuse.h"
#include "passes/seccomp/fusion.h"

namespace bpftrim {

/// One fusion, from a command line or from the configuration.
struct FusionJob {
  DeclaredFusion declared;
  std::filesystem::path output;
  /// Each file once, also if a chain has several of its programs.
  FilePaths inputs;
  /// As it was asked for, and after `fuse_files` as it is.
  FusionRecord record;
  // One of these is empty.
  std::vector<NamedObject> objects;
  std::vector<SeccompPolicy> policies;
  /// The dumps that are of no program array.
  std::vector<std::string> timing_dumps;

  // What `fuse_files` made of programs, or else of filters, with a path for each of the resulting filters.
  std::optional<FusedObject> fused;
  /// The arguments that gave `fused`.
  Fusion fused_as;
  SeccompFusion seccomp;
  FilePaths filter_paths;
  std::vector<std::string> filter_assumptions;

  /// Reads the inputs. Throws InputError.
  FusionJob(DeclaredFusion what, std::filesystem::path result, const SearchRequest& search);

  // For programs. These set `fused`, with runs that are split until there is no obstacle, and throw as `fit_fusion`
  // does.
  /// Needs no kernel, and so finds what is wrong with the inputs before one is started.
  void fit(const SearchRequest& search, const RunObstacle& obstacle = {});
  /// After `fit`. The `load_obstacles` count too.
  void fit_to_kernels(const SearchRequest& search, KernelVersion oldest, const Kernels& kernels,
                      const std::vector<NamedSetup>& setups, const RunObstacle& obstacle = {});

  /// Before `fit`: whether a record has these inputs and options, and takes no more for granted.
  [[nodiscard]] bool allows(const FusionRecord& made) const;
};

/// Why a fusion of `file` is not as `config` declares it, if there is such a fusion.
std::optional<std::string> undeclared_fusion(const Config& config, const RewriteFile& file);

struct FuseRequest {
  /// Nothing for all that the configuration declares.
  std::optional<DeclaredFusion> fusion;
  /// The result, or the folder for the declared ones.
  std::filesystem::path output;
  SearchRequest search;
  TrafficFiles traffic;
};

struct FuseResult {
  std::vector<FusionJob> jobs;
  /// Of the fused objects.
  OptimizeReport optimized;
};

/// Fuses, has the kernels decide where runs are split, optimizes the fused objects in one search, and writes the
/// results and the rewrite file. Throws EnvironmentError if the deadline comes before that search.
FuseResult fuse_files(const FuseRequest& request, const Frontend& frontend);

/// An earlier run may have written fused filters whole and this one in parts, or in more parts.
void clear_earlier_filters(const FilePaths& inputs, const std::filesystem::path& whole, const FilePaths& written,
                           const Frontend& frontend);

// What the kernels that a result is for have to say about a fusion.

/// For `fit_fusion`. A run has an obstacle if it passes a limit of the `oldest` kernel that its members keep to, or if
/// a kernel does not accept it. `kernels` must outlive the result.
RunObstacle load_obstacles(KernelVersion oldest, const Kernels& kernels, std::vector<NamedSetup> setups);

/// Throws InputError unless the kernels accept each program of the linked object for that of its own input. Only then
/// may the linked object stand for its inputs, as it does in `load_obstacles`.
void require_loads_after_linking(const std::vector<NamedObject>& inputs, const FusedObject& fused,
                                 const Kernels& kernels, const std::vector<NamedSetup>& setups);

/// A result is for `oldest` and all later kernels. The JITs for x86-64 and arm64 count a call of an empty slot before
/// Linux 6.12, and not since.
bool disagree_on_empty_calls(KernelVersion oldest, const Kernels& kernels);

}  // namespace bpftrim
