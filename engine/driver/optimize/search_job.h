#pragma once

#include "driver/kernel_choice.h"
#include "driver/optimize/optimize.h"

// `optimize`, and the search that `fuse` and `specialize` run on what they made.

namespace bpftrim {

/// A search as the user asks for it.
struct SearchRequest {
  Project project;
  /// Still without the configuration's part, the costs and the workloads.
  OptimizeOptions options;
  /// Whether `options` overrules these keys of the configuration.
  bool sets_min_kernel = false;
  bool sets_goal = false;
  bool sets_rules = false;
  /// Empty for the built-in profile.
  std::filesystem::path costs;
  /// Read if it exists, and then written. Empty for none.
  std::filesystem::path rewrites;
  FilePaths reuse;

  // The protections of the options and of the configuration together.
  [[nodiscard]] std::set<std::string> resizable_maps() const;
  [[nodiscard]] std::vector<std::string> exclusions() const;
  /// The functions that the application may patch, or load with another context than their section names.
  [[nodiscard]] std::set<std::size_t> opaque_functions(const Input& input) const;

  [[nodiscard]] Deadline deadline() const { return Deadline(options.deadline); }
  [[nodiscard]] FileUses files() const;
  /// The file `rewrites`, which must be writable, or an empty one if there is none yet.
  [[nodiscard]] RewriteFile own_rewrites() const;
};

/// A request that has been checked against its inputs.
class SearchJob {
 public:
  OptimizeOptions options;

  /// Throws InputError if they do not fit. Nothing slow has happened by then. The first two must outlive the job.
  SearchJob(const SearchRequest& request, const Frontend& frontend, const std::vector<Input>& inputs);

  /// Sets what the goal of latency times the inputs on. Throws InputError if there is traffic for another goal.
  void read_workloads(const TrafficFiles& traffic, const std::vector<Input>& inputs);
  /// The same, where the inputs run on the configuration's workloads unless `traffic` names files.
  void read_own_or_declared_workloads(const TrafficFiles& traffic, const std::vector<Input>& inputs);
  /// The kernels that must accept a result. If the user names none, the default is followed by the oldest stock guest
  /// that the settings cover, as an `OptionalKernel`. After the deadline, the others throw DeadlinePassed.
  [[nodiscard]] Kernels start_kernels() const;
  /// The report names each input as its own output.
  [[nodiscard]] OptimizeResult run(const std::vector<Input>& inputs, const Kernels& kernels) const;

 private:
  void apply_configuration(const std::vector<Input>& inputs);
  void read_earlier_rewrites();

  const SearchRequest& request_;
  const Frontend& frontend_;
  Machines machines_;
  std::vector<RewriteFile> earlier_;
  /// One line for each file to reuse that could not be read.
  std::vector<std::string> unread_;
};

struct OptimizeRequest {
  FilePaths objects;
  /// A file for one object, or else a folder.
  std::filesystem::path output;
  SearchRequest search;
  TrafficFiles traffic;
};

/// Writes the results and the rewrite file.
OptimizeReport optimize_files(const OptimizeRequest& request, const Frontend& frontend);

}  // namespace bpftrim
