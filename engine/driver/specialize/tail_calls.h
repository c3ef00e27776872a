#pragma once

#include "driver/fuse/fusion_job.h"

// What `specialize` does about tail calls. Runs on packets follow all of them. Only those through a program array that
// the user calls frozen are fused, since fusing fixes its slots for good.

namespace bpftrim {

struct DeclaredTailCalls {
  /// What the flags and the dumps put into program arrays.
  std::vector<FilledSlot> slots;
  /// Set if an array is frozen. All other arrays are replaceable in it.
  std::optional<FusionJob> fusion;
};

/// Takes the program arrays out of `declared.maps` and `declared.frozen`. Throws InputError.
DeclaredTailCalls take_tail_calls(DeclaredSpecialization& declared, const Input& input,
                                  const std::filesystem::path& output, const SearchRequest& search);

/// A `RunObstacle`: a fused program must leave room for its fast paths.
std::optional<std::string> lack_of_room(const FusedObject& fused, const FusionReport::Run& run);

/// The names of the programs that run on the packets: those that match `declared.program`, or else the entries.
std::vector<std::string> programs_to_run(const DeclaredSpecialization& declared, const Object& object,
                                         const Workload& workload);

}  // namespace bpftrim
