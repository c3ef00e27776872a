#pragma once

#include "pipeline/report.h"
#include "seccomp/filter.h"

namespace bpftrim {

// Digests of an input's code. Source lines do not count.
std::string source_digest(const Input& object);
std::string source_digest(const Filter& filter);

/// A recorded fusion, the files that stand for its inputs, and where its result goes.
struct FusionTask {
  const FusionRecord* record = nullptr;
  std::vector<std::filesystem::path> inputs;
  std::filesystem::path output;
};

struct ReplayedFusion {
  /// One for each of the report's outputs.
  std::vector<Bytes> files;
  ReplayReport::Derived report;
  std::vector<std::string> assumptions;
  std::vector<Settings> settings;
};

/// Makes a fusion again and proves it, with no search, kernel or clock. Inputs that have changed are fused anew with
/// the recorded options, and named in the report. Throws as `replay` does.
ReplayedFusion replay_fusion(const FusionTask& task, const RewriteFile& file, std::size_t threads);

}  // namespace bpftrim
