#pragma once

#include <set>

#include "driver/command.h"

// Which kernels a run starts, and which objects each gets. An object that reads registers was compiled for one machine,
// and goes to the kernels of that machine. Any other goes to all kernels that the user named.

namespace bpftrim {

/// What some objects were compiled for, with null for any machine.
using Machines = std::set<const Machine*>;

Machines machines_of(const std::vector<Input>& inputs);

struct PlannedKernel {
  KernelSource source;
  /// Whether it is only there since some object is for its machine.
  bool is_sibling = false;
};

/// A version without a machine stands for that kernel on each machine that the objects need. So does one with a
/// machine, where no other name gives a kernel for them.
std::vector<PlannedKernel> plan_kernels(const std::vector<KernelSource>& named, const Machines& machines);

using KernelProblem = std::function<void(const std::string& name, const std::string& problem)>;

/// The project's kernels. Without any, $BPFTRIM_DEFAULT_KERNEL, or the host where that is permitted, and else 6.12 in a
/// VM.
std::vector<KernelSource> chosen_kernels(const Project& project, const Frontend& frontend, const Machines& machines);

/// Starts those, as planned. One that does not start throws EnvironmentError, or with `on_problem` is passed to that
/// and left out. Objects for a machine that none has go to all that were named, and a kernel that would get no object
/// is left out too.
Kernels open_kernels(const Project& project, const Frontend& frontend, const Machines& machines,
                     const KernelProblem& on_problem = {}, Deadline deadline = {});

/// The newest of the kernels that take the object and run at full speed. Without one, the newest emulated one, which
/// can still count. Null if there is none.
Kernel* kernel_to_time_on(const Kernels& kernels, const Object& object);

}  // namespace bpftrim
