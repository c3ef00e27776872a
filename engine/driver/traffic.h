#pragma once

#include "driver/command.h"
#include "workload/workload.h"

// From the flags that say what programs run on, to a workload and a load configuration.

namespace bpftrim {

/// Reads "2=file", "3=1500" or "return=0". Throws InputError.
TraceArgument parse_trace_argument(const std::string& text);

/// Throws InputError unless each slot, each program of a warm-up and a program to run is in one of the objects.
void check_traffic(const TrafficFiles& traffic, const std::vector<NamedObject>& objects);

/// The workload without its map entries, and without the warm-ups of programs that the object lacks. Throws InputError.
Workload read_traffic(const TrafficFiles& traffic, const Object& object, std::size_t most_packets = kMostTimedPackets);

/// The configuration that `traffic` names, or the default, with the values of `--set` over it. Throws InputError for an
/// unknown name, and for a variable that none of the objects has.
LoadSetup setup_to_run_under(const TrafficFiles& traffic, const Config& config,
                             const std::vector<NamedObject>& objects);

}  // namespace bpftrim
