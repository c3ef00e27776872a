#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "elf/link/linking.h"
#include "proof/splice/fusion.h"
#include "support/deadline.h"
#include "support/error.h"

namespace bpftrim {

struct FusionReport {
  /// One fused program.
  struct Run {
    std::string name;
    /// The programs whose code it holds: for a chain in the order in which they run, each before its tail calls.
    std::vector<std::string> members;
    /// Whether it counts its tail calls, to stop at the kernel's limit.
    bool counts_calls = false;
    /// The most that one run of it could attempt before, if that is provably within the limit.
    std::optional<int> depth;
    /// How many branches on the packet or the context are gone, since earlier ones decide them.
    int checks_removed = 0;
    int slots_before = 0;
    int slots_after = 0;
  };
  /// What is put into these slots from now on does not reach some fused program.
  struct FixedSlots {
    std::string map;
    std::uint32_t first = 0;
    std::uint32_t last = 0;
    /// Empty for slots that are fixed as empty.
    std::string program;
    auto operator<=>(const FixedSlots&) const = default;
  };
  /// A tail call that is still one.
  struct KeptCall {
    std::string caller;
    /// Such as "jumps:3", or "jumps" for a computed index.
    std::string slot;
    std::string reason;
    auto operator<=>(const KeptCall&) const = default;
  };
  struct CutMade {
    std::string run;
    /// The first program that it does not hold.
    std::string before;
    std::string reason;
  };

  std::vector<Run> runs;
  std::vector<FixedSlots> fixed;
  std::vector<KeptCall> kept;
  std::vector<CutMade> cuts;
  /// What the proofs take for granted, and what else the user should know. A sentence each.
  std::vector<std::string> assumptions;
  std::vector<std::string> notes;
};

struct FusedObject {
  Object object;
  /// The inputs, linked but not fused. It has every program that the report names as a member.
  Object unfused;
  /// For each input of a chain, the names that linking changed.
  std::vector<std::map<std::string, std::string>> renamed;
  FusionReport report;
};

/// The object has tail calls, and every one of them must stay.
class NothingToFuse : public InputError {
 public:
  using InputError::InputError;
};

/// Fuses and proves, with no search, kernel or clock: the same arguments give the same bytes. Throws InputError for
/// what cannot be fused, and for a run that is too long to encode unless `fit_fusion` has split it.
FusedObject fuse(const std::vector<NamedObject>& inputs, const Fusion& fusion);

/// Why a run of a fused object would not load although its members do, if it would not.
using RunObstacle = std::function<std::optional<std::string>(const FusedObject&, const FusionReport::Run&)>;

struct FittedFusion {
  Fusion fusion;
  /// What `fuse` makes of it.
  FusedObject fused;
};

/// Splits runs where that leaves the longest ones without an obstacle. It ignores the `cuts` and `plain_runs` that the
/// fusion comes with. Throws DeadlinePassed.
FittedFusion fit_fusion(const std::vector<NamedObject>& inputs, Fusion fusion, const RunObstacle& obstacle,
                        Deadline deadline = {});

}  // namespace bpftrim
