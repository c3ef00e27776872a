// The calls that runc and crun make of libseccomp, in their order, since that decides between rules that overlap.

#include <fmt/format.h>
#include <linux/audit.h>

#include <algorithm>
#include <cstring>
#include <memory>

#include "formats/seccomp/profile.h"
#include "support/descriptor.h"
#include "support/error.h"

namespace bpftrim {
namespace {

constexpr std::size_t kCallArguments = 6;

std::uint32_t arch_token(std::string_view arch) {
  constexpr std::string_view kPrefix = "SCMP_ARCH_";
  std::string name(arch.starts_with(kPrefix) ? arch.substr(kPrefix.size()) : "");
  std::ranges::transform(name, name.begin(), [](unsigned char c) { return std::tolower(c); });
  const std::uint32_t token = seccomp_arch_resolve_name(name.c_str());
  if (token == 0) throw InputError(fmt::format("libseccomp does not know the architecture {}", arch));
  if ((token & __AUDIT_ARCH_LE) == 0)
    throw InputError(fmt::format("{} is big-endian, and a filter is for machines of one byte order", arch));
  return token;
}

/// The machine's own comes first. A runtime has it in the filter whether or not the profile names it.
std::vector<std::uint32_t> arch_tokens(const SeccompProfile& profile, const ProfileMachine& machine) {
  const auto entry = std::ranges::find_if(profile.arch_map, [&](const auto& each) { return each[0] == machine.arch; });
  std::vector<std::uint32_t> tokens{arch_token(machine.arch)};
  for (const std::string& arch : entry == profile.arch_map.end() ? profile.archs : *entry) {
    if (std::ranges::count(tokens, arch_token(arch)) == 0) tokens.push_back(arch_token(arch));
  }
  return tokens;
}

class LibseccompFilter {
 public:
  LibseccompFilter(std::uint32_t fallback, const std::vector<std::uint32_t>& archs) {
    // Otherwise libseccomp asks the running kernel which actions there are.
    seccomp_api_set(6);
    context_.reset(seccomp_init(fallback));
    if (!context_) throw EnvironmentError("libseccomp cannot start a filter");
    check(seccomp_arch_remove(context_.get(), SCMP_ARCH_NATIVE), "its architectures");
    for (const std::uint32_t arch : archs) check(seccomp_arch_add(context_.get(), arch), "its architectures");
  }

  /// libseccomp takes one test of an argument in a rule. If there are more, each test becomes a rule of its own, so
  /// that any one of them is enough.
  void add(const ProfileRule& rule, const std::string& call, std::span<const scmp_arg_cmp> tests) {
    const auto is_repeated = [&](const scmp_arg_cmp& test) {
      return std::ranges::count(tests, test.arg, &scmp_arg_cmp::arg) > 1;
    };
    if (std::ranges::any_of(tests, is_repeated)) {
      for (const scmp_arg_cmp& test : tests) add(rule, call, {&test, 1});
      return;
    }
    check(seccomp_rule_add_array(context_.get(), rule.result, seccomp_syscall_resolve_name(call.c_str()), tests.size(),
                                 tests.data()),
          fmt::format("{} in {}", call, rule.place));
  }

  Filter code(bool as_tree) {
    if (as_tree) check(seccomp_attr_set(context_.get(), SCMP_FLTATR_CTL_OPTIMIZE, 2), "a binary tree");
    const MemoryFile file;
    check(seccomp_export_bpf(context_.get(), file.get()), "to write the filter");
    return parse_filter(read_file(file.path()), "libseccomp's output");
  }

 private:
  static void check(int status, std::string_view what) {
    if (status == -ENOMEM) throw std::bad_alloc();
    if (status == 0) return;
    throw InputError(fmt::format(
        "libseccomp refuses {}: {}", what,
        status == -EEXIST ? "an earlier rule has another action for the same arguments" : std::strerror(-status)));
  }

  std::unique_ptr<void, decltype(&seccomp_release)> context_{nullptr, seccomp_release};
};

/// runc puts this before a filter whose default refuses: a call above the last that the rules name gives ENOSYS, so
/// that a C library falls back on an older one.
Filter enosys_stub(const std::vector<std::uint32_t>& archs, const std::vector<std::string>& calls) {
  constexpr std::uint32_t kX32Bit = 1U << 30;
  Filter stub;
  for (const std::uint32_t arch : archs) {
    int last = 0;
    for (const std::string& call : calls) last = std::max(last, seccomp_syscall_resolve_name_arch(arch, call.c_str()));
    if (last == 0) continue;
    // x32 shares its architecture with x86-64, and has a bit in the call's number.
    const bool is_x32 = arch == SCMP_ARCH_X32;
    Filter part{{kLoadField, 0, 0, offsetof(seccomp_data, nr)}};
    if (is_x32) part.push_back({BPF_JMP | BPF_JSET, 0, 3, kX32Bit});
    if (arch == SCMP_ARCH_X86_64) part.push_back({BPF_JMP | BPF_JSET, 3, 0, kX32Bit});
    part.insert(part.end(), {{BPF_JMP | BPF_JGT, 0, 1, static_cast<std::uint32_t>(last)},
                             {BPF_RET | BPF_K, 0, 0, SCMP_ACT_ERRNO(ENOSYS)},
                             {BPF_JMP | BPF_JA}});
    stub.push_back({kLoadField, 0, 0, offsetof(seccomp_data, arch)});
    stub.push_back({BPF_JMP | BPF_JEQ, 0, static_cast<std::uint8_t>(part.size()), is_x32 ? SCMP_ARCH_X86_64 : arch});
    stub.insert(stub.end(), part.begin(), part.end());
  }
  for (std::size_t at = 0; at < stub.size(); ++at) {
    if (stub[at].is_goto()) stub[at].k = stub.size() - at - 1;
  }
  return stub;
}

}  // namespace

Filter compile_rules(const SeccompProfile& profile, const ProfileRules& rules, const ProfileMachine& machine,
                     std::string_view runtime, std::set<std::string>& unknown_calls) {
  const bool is_runc = runtime == "runc";
  const std::uint32_t fallback = profile.default_result;
  const std::vector<std::uint32_t> archs = arch_tokens(profile, machine);
  LibseccompFilter filter(fallback, archs);
  std::vector<std::string> named;
  std::size_t entries = 0;
  bool has_rule = false;
  for (const ProfileRule* rule : rules) {
    // crun reads only the first six tests of a rule.
    const auto tests =
        std::span(rule->arguments).first(std::min(rule->arguments.size(), is_runc ? SIZE_MAX : kCallArguments));
    entries += rule->calls.size();
    for (const std::string& call : rule->calls) {
      if (seccomp_syscall_resolve_name(call.c_str()) == __NR_SCMP_ERROR) unknown_calls.insert(call);
      if (!unknown_calls.contains(call)) {
        named.push_back(call);
        if (rule->result == fallback) continue;
        filter.add(*rule, call, tests);
        has_rule = true;
      } else if (leniency(rule->result) < leniency(fallback)) {
        throw InputError(fmt::format(
            "{}: libseccomp does not know the call {}, and a runtime that knows it would restrict it; correct or "
            "remove the name, or use a later libseccomp",
            rule->place, call));
      }
    }
  }
  // The tree changes only the cost. libseccomp 2.5.4 writes a broken one if there is no rule.
  const Filter body = filter.code(is_runc && entries > 32 && has_rule);
  const bool has_stub = is_runc && leniency(fallback) < leniency(SCMP_ACT_TRACE(0));
  Filter code = has_stub ? enosys_stub(archs, named) : Filter();
  code.insert(code.end(), body.begin(), body.end());
  return parse_filter(filter_bytes(code), "libseccomp's output");
}

}  // namespace bpftrim
