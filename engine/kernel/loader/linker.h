#pragma once

#include <cstddef>
#include <functional>
#include <string>

#include "kernel/loader/job.h"
#include "kernel/loader/syscalls.h"

struct btf;

namespace bpftrim {

/// Receives a program's index and its code with subprograms appended, CO-RE applied, externs resolved and BTF loaded.
/// Type and maps are left to it. The descriptors in the submission are valid only during the call.
using LinkedProgramHandler = std::function<void(std::size_t, const Submission&)>;

/// Has libbpf link all programs of the job at once, and hands them over in order. Returns libbpf's complaint, or
/// nothing if there is none. Calls from several threads take turns.
std::optional<std::string> link_programs(const Job& job, const LinkedProgramHandler& handler);

/// The running kernel's types. Throws Refusal if it has none.
btf* kernel_btf();

/// In bytes, by the running kernel's BTF. Throws Refusal if that has no such struct or member.
std::uint32_t kernel_member_offset(const std::string& type, const std::string& member);

}  // namespace bpftrim
