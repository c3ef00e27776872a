#pragma once

#include "data_planes.h"
#include "scorecard.h"
#include "sets.h"

// What `--goal latency` saves on real programs by removing their calls. Each result is timed by a run of `bench` of its
// own, and each of these throws unless it gives the results of its original.

namespace bpftrim {

/// The flags that give the engine a workload. The names of its files start with `stem`.
std::vector<std::string> flags_for(const Workload& workload, const std::string& stem);

/// Times each flow through a result and its original, and scores the mean cut against `target` percent. Throws unless
/// each comes out of both as it should.
void report_flows(const std::string& title, const Delivery& delivery, const DataPlane& plane, int target,
                  Scorecard& card);

/// The three flows through Cilium's bpf_lxc.o, after a search that was given their capture, or nothing.
void report_cilium_flows(const std::filesystem::path& object, bool has_capture, Trials& trials, Scorecard& card);

void report_katran_flow(const std::filesystem::path& object, Trials& trials, Scorecard& card);

// These take the Debian set, and optimize it with the opt-ins.
void report_tracers(const ObjectSet& debian, Trials& trials, Scorecard& card);
void report_reads_left(const ObjectSet& debian, Trials& trials, Scorecard& card);
ObjectSet with_tracing_opt_ins(ObjectSet debian);

/// Times every changed entry program, on the built-in packet or on the arguments that its hook suggests.
void report_slower_programs(const ObjectSet& set, Trials& trials, Scorecard& card);

}  // namespace bpftrim
