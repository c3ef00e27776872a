#pragma once

#include <optional>
#include <string>
#include <vector>

#include "proof/specialize/specialization.h"

namespace bpftrim {

/// What stands in for a lookup, or before it.
enum class SitePass : std::uint8_t {
  Empty,     ///< The table has no entry.
  KnownKey,  ///< The key is a constant, and so is the answer.
  Compares,  ///< A small table as code, with a copy of what follows for each entry.
  Hashed,    ///< The whole table as a perfect hash, or for several prefix lengths as a few.
  HotKeys,   ///< A fast path for the heavy hitters.
  Branch,    ///< A test that no key of the table fails.
  Uniform,   ///< Fields that are equal in all entries are constants.
};

/// "empty", "known-key", "compares", "hashed", "hot-keys", "branch" or "uniform".
std::string_view to_text(SitePass pass);

struct SpecializationReport {
  struct Site {
    SiteId id;
    std::string map;
    /// "router.bpf.c:77", or empty.
    std::string source;
    /// Empty if it is left alone, for the `reason`.
    std::vector<SitePass> passes;
    std::string reason;
    /// How many keys the new code knows.
    std::size_t keys = 0;
    /// The estimated share of its lookups that no longer reach the map, and the time that one takes before and after.
    double answered = 0;
    double nanoseconds_before = 0;
    double nanoseconds_after = 0;
    /// If a capture was counted: how often a packet comes here, and the estimated share of the compiled program's time
    /// that these lookups take.
    std::optional<double> runs;
    std::optional<double> time_share;
  };

  enum class Cover : std::uint8_t {
    Unused,       ///< The result does not depend on its snapshot.
    Frozen,       ///< No guard.
    Guard,        ///< The guard that the control plane clears.
    SiteGuard,    ///< That one, and one that the programs clear.
    EntryGuards,  ///< Those two, and one for each copied entry, which is all that most writes clear.
  };

  struct Map {
    std::string name;
    std::size_t entries = 0;
    Cover cover = Cover::Unused;
    /// Why it is unused.
    std::string reason;
  };

  /// Every lookup in a map that has a snapshot.
  std::vector<Site> sites;
  /// One for each snapshot.
  std::vector<Map> maps;
  int folded_loads = 0;
  int decided_branches = 0;
  /// What the result relies on, a sentence each.
  std::vector<std::string> assumptions;
};

/// "unused", "frozen", "guard", "site-guard" or "entry-guards".
std::string_view to_text(SpecializationReport::Cover cover);

}  // namespace bpftrim
