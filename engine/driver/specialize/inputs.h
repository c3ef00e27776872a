#pragma once

#include "driver/specialize/fitting.h"
#include "formats/config/config.h"
#include "kernel/kernel.h"
#include "passes/specialize/specializer.h"
#include "workload/map_dump.h"
#include "workload/workload.h"

// From what the user gives to a `Specialization`.

namespace bpftrim {

/// Reads the dumps, and validates the result. A dump of `.rodata` gives constants, over which the declared ones win,
/// and one of other globals is only run on. Throws InputError with the names and the cause.
Specialization read_specialization(const Specializer& specializer, const DeclaredSpecialization& declared);
/// The same with the dumps already read.
Specialization read_specialization(const Specializer& specializer, const DeclaredSpecialization& declared,
                                   std::vector<MapDump> dumps);

/// From NAME=INSERTIONS: the slack of each LRU map, or of the inner maps of a map of maps, by the name of its snapshot.
/// Throws InputError.
std::map<std::string, std::uint32_t> read_slack(const Specializer& specializer, const std::vector<std::string>& texts);

/// The most packets of a capture that `profile_traffic` has room for.
constexpr std::size_t kMostProfiledPackets = 8192;

/// Runs `programs` and all that they tail-call, with samplers, on the workload, and returns what is to be
/// `Specialization::traffic`. Maps named in `unsampled` get no sampler. Programs that do not load or do not run on
/// packets are passed over. Throws CannotRun if the target of a tail call does not load.
std::map<SiteId, KeyCounts> profile_traffic(Specializer& specializer, const Specialization& specialization,
                                            const std::vector<std::size_t>& programs, const Workload& workload,
                                            Kernel& kernel, const std::set<std::string>& unsampled = {},
                                            Deadline deadline = {}, const LoadSetup& setup = {});

}  // namespace bpftrim
