#pragma once

#include <cstddef>
#include <functional>
#include <string>

#include "kernel/loader/job.h"
#include "kernel/loader/syscalls.h"

struct btf;

namespace bpftrim {

/// Receives a program's index, its code with subprograms appended, CO-RE applied, variables of the kernel resolved and
/// BTF loaded, and that BTF or null. Type, maps and kfuncs are left to it. All is valid only during the call.
using LinkedProgramHandler = std::function<void(std::size_t, const Submission&, const btf*)>;

/// Has libbpf link all programs of the job at once, and hands them over in order. Returns libbpf's complaint, or
/// nothing if there is none. Calls from several threads take turns.
std::optional<std::string> link_programs(const Job& job, const LinkedProgramHandler& handler);

}  // namespace bpftrim
