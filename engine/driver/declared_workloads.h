#pragma once

#include "driver/command.h"
#include "workload/workload.h"

// From the workloads of a configuration to what the programs of one object run on.

namespace bpftrim {

/// The programs that a workload selects in an object that lies at `path`.
std::vector<std::size_t> programs_under(const DeclaredWorkload& declared, const std::filesystem::path& path,
                                        const Object& object);

/// A sentence, with its place, for each pattern of a workload that matches nothing.
std::vector<Setting> unmatched_in_workloads(const Config& config, const std::vector<Input>& inputs);

/// The flags that would say the same, with those of `flags` over them. Throws InputError.
TrafficFiles traffic_of(const DeclaredWorkload& declared, const TrafficFiles& flags = {});

/// Throws InputError unless the object has the workload's maps, slots and programs for warm-ups. Reads no file.
void require_fit(const DeclaredWorkload& declared, const NamedObject& target);

/// What messages about a workload start with.
std::string origin_of(const DeclaredWorkload& declared);

/// A declared workload, read for one object.
struct DeclaredRun {
  Workload workload;
  NamedSetup configuration;
  /// Where runs start. Never empty.
  std::vector<std::size_t> programs;
  const DeclaredWorkload* declared = nullptr;
};

/// Those that select a program of the input, which must also match the pattern of `flags`. `config` must outlive them.
/// Throws InputError and DeadlinePassed.
std::vector<DeclaredRun> read_declared_runs(const Config& config, const Input& input, const TrafficFiles& flags = {},
                                            Deadline deadline = {});

}  // namespace bpftrim
