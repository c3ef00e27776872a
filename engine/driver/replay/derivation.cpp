#include "driver/replay/derivation.h"

#include "driver/replay/replay.h"
#include "support/hash.h"

namespace bpftrim {

std::string source_digest(const Input& object) {
  std::string fingerprints;
  for (const Group& group : object.groups) fingerprints += group.fingerprint;
  return digest(fingerprints);
}

std::string source_digest(const Filter& filter) {
  const Bytes bytes = filter_bytes(filter);
  return digest(std::string(bytes.begin(), bytes.end()));
}

void ReplayedDerivation::add_result(const Input& derived, const RewriteFile& file, std::size_t threads) {
  Replayed steps = replay({derived}, file, threads).front();
  files.push_back(std::move(steps.bytes));
  settings = std::move(steps.settings);
  report.outputs = {derived.path.string()};
  report.steps = steps.steps;
  report.stale_groups = std::move(steps.stale_groups);
  report.refused_groups = std::move(steps.refused_groups);
}

}  // namespace bpftrim
