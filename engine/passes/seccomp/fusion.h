#pragma once

#include "passes/seccomp/path_cost.h"
#include "proof/seccomp/checker.h"
#include "support/deadline.h"

// `fuse seccomp`, as a library.

namespace bpftrim {

/// Why a filter and the one after it are not fused.
enum class FilterCut : std::uint8_t {
  /// One filter for both would pass 4,096 instructions.
  TooLarge,
  /// It would be slower.
  Slower,
  /// The fused filters together would pass the kernel's limit for one process, which the originals keep.
  ProcessLimit,
};

/// One filter for `count` neighbours of a chain.
struct FilterRun {
  enum class Form : std::uint8_t { Tree, Sequence, Unchanged };
  std::size_t count = 0;
  Filter code;
  Form form = Form::Unchanged;
  /// Why it ends, unless the chain does.
  std::optional<FilterCut> cut;
};

/// Proposes as few filters as it can for the chain, none slower than those it stands for. Nothing here is proved.
std::vector<FilterRun> propose_runs(FilterChain chain, const CallMix& mix, Deadline deadline = {});

std::vector<Filter> code_of(const std::vector<FilterRun>& runs);

struct SeccompOptions {
  /// How often each call is made, or empty. See `parse_frequencies`.
  std::filesystem::path frequencies;
  /// The architecture to be fastest on, whose calls the frequencies count. Empty for the most usual that the filters
  /// name.
  std::string arch;
  /// It throws DeadlinePassed before each attempt and before the proof.
  Deadline deadline;
};

/// A chain of filters by the model of `PathCost`.
struct SeccompFigures {
  std::size_t filters = 0;
  std::size_t instructions = 0;
  double mean_path = 0;
  double mean_path_without_cache = 0;
  std::uint32_t longest_path = 0;
  /// Of the main architecture.
  std::size_t cached_calls = 0;
};

struct SeccompFusion {
  struct Output {
    ProvedFilter code;
    /// The names of the filters that it stands for.
    std::vector<std::string> inputs;
    /// "tree", "sequence" or "unchanged".
    std::string form;
    /// Why the next filter is not part of it. Empty for the last.
    std::string cut;
  };

  /// To be installed in this order. More than one only where the whole does not fit.
  std::vector<Output> outputs;
  std::string arch;
  SeccompFigures before;
  SeccompFigures after;
  std::vector<std::string> warnings;
};

/// Fuses filters, given in the order of their installation. The result is proved, and depends on nothing but the
/// arguments. Throws InputError for a chain whose meaning cannot be kept, and TimedOut if Z3 cannot decide.
SeccompFusion fuse_seccomp(const std::vector<NamedFilter>& filters, const SeccompOptions& options = {});

/// Where the `index`th of several outputs goes, from 0: the first for fused.bpf is fused.1.bpf. None of them takes the
/// name of the whole, so that a loader which knows only that name fails and does not install a part of the policy.
std::filesystem::path part_path(const std::filesystem::path& whole, std::size_t index);

}  // namespace bpftrim
