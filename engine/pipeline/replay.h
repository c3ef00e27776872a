#pragma once

#include <functional>

#include "pipeline/input.h"
#include "rewrites/rewrite_file.h"

namespace bpftrim {

/// What a rewrite file makes of one object.
struct Replayed {
  Bytes bytes;
  int slots = 0;
  int steps = 0;
  /// The groups that stay as compiled, because the file has no steps for their code.
  std::vector<std::string> stale_groups;
  /// Those of each group that changed.
  std::vector<Settings> settings;
};

/// Proves every step that fits the inputs. It uses no clock and no kernel, so its result is always the same. Throws as
/// `GroupWork::replay` does.
std::vector<Replayed> replay(const std::vector<Input>& inputs, const RewriteFile& file, std::size_t threads);

/// Calls `task(index, solver)` for each index below `count`, on several threads, with solvers fit for replay.
void with_replay_solvers(std::size_t count, std::size_t threads, const std::function<void(std::size_t, Solver&)>& task);

/// What the proofs under these settings take for granted, a sentence each.
std::vector<std::string> assumptions_of(const std::vector<Settings>& settings);

}  // namespace bpftrim
