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

struct FilterArch {
  std::string name;
  std::uint32_t token = 0;
  /// The highest number that a rule names. libseccomp gives none for the calls that i386 also has under `socketcall`.
  int last_call = 0;
};

FilterArch filter_arch(std::string_view arch) {
  constexpr std::string_view kPrefix = "SCMP_ARCH_";
  std::string name(arch.starts_with(kPrefix) ? arch.substr(kPrefix.size()) : "");
  std::ranges::transform(name, name.begin(), [](unsigned char c) { return std::tolower(c); });
  const std::uint32_t token = seccomp_arch_resolve_name(name.c_str());
  if (token == 0) throw InputError(fmt::format("libseccomp does not know the architecture {}", arch));
  if ((token & __AUDIT_ARCH_LE) == 0)
    throw InputError(fmt::format("{} is big-endian, and a filter is for machines of one byte order", arch));
  return {name, token};
}

/// The machine's own comes first. A runtime has it in the filter whether or not the profile names it.
std::vector<FilterArch> filter_archs(const SeccompProfile& profile, const ProfileMachine& machine) {
  const auto entry = std::ranges::find_if(profile.arch_map, [&](const auto& each) { return each[0] == machine.arch; });
  std::vector<FilterArch> archs{filter_arch(machine.arch)};
  for (const std::string& name : entry == profile.arch_map.end() ? profile.archs : *entry) {
    const FilterArch arch = filter_arch(name);
    if (std::ranges::count(archs, arch.token, &FilterArch::token) == 0) archs.push_back(arch);
  }
  return archs;
}

class LibseccompFilter {
 public:
  LibseccompFilter(std::uint32_t fallback, std::uint32_t arch) {
    // Otherwise libseccomp asks the running kernel which actions there are.
    seccomp_api_set(6);
    context_.reset(seccomp_init(fallback));
    if (!context_) throw EnvironmentError("libseccomp cannot start a filter");
    check(seccomp_arch_remove(context_.get(), SCMP_ARCH_NATIVE), "its architectures");
    check(seccomp_arch_add(context_.get(), arch), "its architectures");
  }

  void merge(LibseccompFilter other) {
    check(seccomp_merge(context_.get(), other.context_.get()), "its architectures");
    std::ignore = other.context_.release();  // libseccomp has freed it.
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
Filter enosys_stub(const std::vector<FilterArch>& archs) {
  constexpr std::uint32_t kX32Bit = 1U << 30;
  Filter stub;
  for (const auto& [name, arch, last] : archs) {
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

/// Whether there is a number for the call, and the earlier build had one too.
bool has_number(const ProfileRule& rule, const std::string& call, const FilterArch& arch, std::uint32_t fallback,
                const CallsByArch& unknown_before, CompiledRules& result) {
  const bool has_one = seccomp_syscall_resolve_name_rewrite(arch.token, call.c_str()) >= 0;
  const bool had_none = unknown_before.contains(arch.name) && unknown_before.at(arch.name).contains(call);
  if (has_one && !had_none) return true;
  result.unknown_calls[arch.name].insert(call);
  const bool is_of_other_archs = !has_one && seccomp_syscall_resolve_name(call.c_str()) != __NR_SCMP_ERROR;
  if (is_of_other_archs) return false;
  result.left_out.insert(call);
  if (leniency(rule.result) >= leniency(fallback)) return false;
  if (has_one) {
    throw InputError(
        fmt::format("{}: restricts {}, which was unknown on {} when the fusion was recorded; run fuse again",
                    rule.place, call, arch.name));
  }
  throw InputError(
      fmt::format("{}: libseccomp does not know the call {}, and a runtime that knows it would restrict it; "
                  "correct or remove the name, or use a later libseccomp",
                  rule.place, call));
}

}  // namespace

CompiledRules compile_rules(const SeccompProfile& profile, const ProfileRules& rules, const ProfileMachine& machine,
                            std::string_view runtime, const CallsByArch& unknown_before) {
  const bool is_runc = runtime == "runc";
  const std::uint32_t fallback = profile.default_result;
  // crun reads only the first six tests of a rule.
  const std::size_t most_tests = is_runc ? SIZE_MAX : kCallArguments;
  std::size_t entries = 0;
  for (const ProfileRule* rule : rules) entries += rule->calls.size();
  bool as_tree = is_runc && entries > 32;

  CompiledRules result;
  std::vector<FilterArch> archs = filter_archs(profile, machine);
  std::vector<LibseccompFilter> filters;
  for (FilterArch& arch : archs) {
    LibseccompFilter& filter = filters.emplace_back(fallback, arch.token);
    bool has_rule = false;
    for (const ProfileRule* rule : rules) {
      for (const std::string& call : rule->calls) {
        const bool is_numbered = has_number(*rule, call, arch, fallback, unknown_before, result);
        // What becomes of another architecture's call is for libseccomp to say.
        if (!is_numbered && result.left_out.contains(call)) continue;
        arch.last_call = std::max(arch.last_call, seccomp_syscall_resolve_name_arch(arch.token, call.c_str()));
        if (rule->result == fallback) continue;
        filter.add(*rule, call, std::span(rule->arguments).first(std::min(rule->arguments.size(), most_tests)));
        has_rule |= is_numbered;
      }
    }
    // The tree changes only the cost, and libseccomp 2.5.4 writes a broken one of no rules.
    as_tree &= has_rule;
  }
  for (LibseccompFilter& other : std::span(filters).subspan(1)) filters.front().merge(std::move(other));

  Filter code = is_runc && leniency(fallback) < leniency(SCMP_ACT_TRACE(0)) ? enosys_stub(archs) : Filter();
  std::ranges::copy(filters.front().code(as_tree), std::back_inserter(code));
  result.code = parse_filter(filter_bytes(code), "libseccomp's output");
  return result;
}

}  // namespace bpftrim
