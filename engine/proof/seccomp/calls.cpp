#include "proof/seccomp/calls.h"

#include <fmt/format.h>
#include <linux/audit.h>

#include <algorithm>

#include "support/error.h"

namespace bpftrim {
namespace {

using CallNames = std::initializer_list<std::pair<std::string_view, std::uint32_t>>;

const CallNames kX86Calls{
#include "call_names_x86_64.inc"
};
const CallNames kI386Calls{
#include "call_names_i386.inc"
};
const CallNames kGenericCalls{
#include "call_names_generic.inc"
};

struct KnownArch {
  std::string_view name;
  std::uint32_t id = 0;
  /// Null where calls are known by number only.
  const CallNames* calls = nullptr;
};

constexpr std::array<KnownArch, 6> kArchs{{{"x86_64", AUDIT_ARCH_X86_64, &kX86Calls},
                                           {"aarch64", AUDIT_ARCH_AARCH64, &kGenericCalls},
                                           {"riscv64", AUDIT_ARCH_RISCV64, &kGenericCalls},
                                           {"ppc64le", AUDIT_ARCH_PPC64LE},
                                           {"i386", AUDIT_ARCH_I386, &kI386Calls},
                                           {"arm", AUDIT_ARCH_ARM}}};

CallNames calls_of(std::uint32_t arch) {
  const auto* const known = std::ranges::find(kArchs, arch, &KnownArch::id);
  return known == kArchs.end() || known->calls == nullptr ? CallNames() : *known->calls;
}

}  // namespace

std::uint32_t arch_named(std::string_view name) {
  std::vector<std::string_view> names;
  for (const KnownArch& arch : kArchs) {
    if (arch.name == name) return arch.id;
    names.push_back(arch.name);
  }
  throw InputError(fmt::format("\"{}\" is not one of the architectures {}", name, fmt::join(names, ", ")));
}

std::string arch_name(std::uint32_t arch) {
  const auto* const known = std::ranges::find(kArchs, arch, &KnownArch::id);
  return known == kArchs.end() ? fmt::format("architecture {:#x}", arch) : std::string(known->name);
}

std::vector<std::uint32_t> archs_in(FilterChain chain) {
  std::vector<std::uint32_t> found;
  for (const KnownArch& arch : kArchs) {
    const auto names_it = [&](const ClassicInsn& insn) { return insn.is_branch() && insn.k == arch.id; };
    if (std::ranges::any_of(chain, [&](const Filter& filter) { return std::ranges::any_of(filter, names_it); }))
      found.push_back(arch.id);
  }
  if (found.empty()) found.push_back(AUDIT_ARCH_X86_64);
  return found;
}

std::optional<std::uint32_t> call_number(std::uint32_t arch, std::string_view name) {
  for (const auto& [known, number] : calls_of(arch)) {
    if (known == name) return number;
  }
  return std::nullopt;
}

std::uint64_t wide_field(const SeccompCall& call, std::size_t field) {
  return std::uint64_t{call[field + 1]} << 32 | call[field];
}

std::string describe_call(const SeccompCall& call) {
  const std::uint32_t number = call[kNumberField];
  std::string text = number < kCachedNumbers ? fmt::format("call {}", number) : fmt::format("call {:#x}", number);
  for (const auto& [name, known] : calls_of(call[kArchField])) {
    if (known == number) text = fmt::format("{} ({})", name, number);
  }
  std::vector<std::string> values;
  for (std::size_t field = kPointerField; field < call.size(); field += 2) {
    const std::string name = field == kPointerField ? "ip" : fmt::format("arg{}", (field - kFirstArgumentField) / 2);
    if (wide_field(call, field) != 0) values.push_back(fmt::format("{} = {:#x}", name, wide_field(call, field)));
  }
  return fmt::format("{} on {}{}{}", text, arch_name(call[kArchField]), values.empty() ? "" : " with ",
                     fmt::join(values, ", "));
}

std::string describe_result(std::uint32_t result) {
  static constexpr std::array<std::pair<std::uint32_t, std::string_view>, 8> kActions{
      {{SECCOMP_RET_KILL_PROCESS, "KILL_PROCESS"},
       {SECCOMP_RET_KILL_THREAD, "KILL_THREAD"},
       {SECCOMP_RET_TRAP, "TRAP"},
       {SECCOMP_RET_ERRNO, "ERRNO"},
       {SECCOMP_RET_USER_NOTIF, "USER_NOTIF"},
       {SECCOMP_RET_TRACE, "TRACE"},
       {SECCOMP_RET_LOG, "LOG"},
       {SECCOMP_RET_ALLOW, "ALLOW"}}};
  const std::uint32_t data = result & SECCOMP_RET_DATA;
  for (const auto& [action, name] : kActions) {
    if (action == result - data)
      return fmt::format("{}{} ({:#010x})", name, data == 0 ? "" : fmt::format(" {}", data), result);
  }
  return fmt::format("{:#010x}", result);
}

}  // namespace bpftrim
