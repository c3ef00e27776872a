#pragma once

#include <string_view>

#include "proof/seccomp/semantics.h"

// Names for architectures, system calls and results. They serve messages, and tell which calls install a filter.

namespace bpftrim {

/// Throws InputError, with the names that there are, for any other.
std::uint32_t arch_named(std::string_view name);
/// Its name, or its number in hexadecimal.
std::string arch_name(std::uint32_t arch);
/// The known architectures that the filters compare something with, the most usual first. x86_64 if there is none.
std::vector<std::uint32_t> archs_in(FilterChain chain);

std::optional<std::uint32_t> call_number(std::uint32_t arch, std::string_view name);
/// Such as "socket (41) on x86_64 with arg0 = 0x10". Arguments that are zero are left out.
std::string describe_call(const SeccompCall& call);
/// Such as "ERRNO 1 (0x00050001)".
std::string describe_result(std::uint32_t result);
/// The 64 bits of the instruction pointer or an argument, by the index of their first word.
std::uint64_t wide_field(const SeccompCall& call, std::size_t field);

}  // namespace bpftrim
