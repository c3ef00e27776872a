#include "kernel/lacks.h"

#include <fmt/core.h>
#include <fnmatch.h>
#include <sys/utsname.h>
#include <unistd.h>

#include <algorithm>
#include <array>

#include "kernel/images/archives.h"
#include "support/scanner.h"

namespace bpftrim {
namespace {

struct OptionalFeature {
  std::string_view option;
  /// The first version that has the option.
  std::string_view since;
  /// Shell patterns, between bars, for the reason.
  std::string_view signs;
};

constexpr auto kOptionalFeatures = std::to_array<OptionalFeature>({
    {"CONFIG_BPF_EVENTS", "4.1",
     "the kernel takes no kprobe *|the kernel takes no *tracepoint*|the kernel takes no perf_event *|"
     "the kernel takes no tracing *"},
    {"CONFIG_BPF_LSM", "5.7", "the kernel has no LSM hook *|the kernel takes no lsm *"},
    {"CONFIG_CGROUP_BPF", "4.10", "the kernel takes no cgroup_*"},
    {"CONFIG_NETFILTER_BPF_LINK", "6.4", "the kernel takes no netfilter *"},
    {"CONFIG_BPF_JIT", "4.1", "JIT is required *|the kernel takes no ext *|the kernel takes no struct_ops *"},
    {"CONFIG_SCHED_CLASS_EXT", "6.12", "the kernel has no struct sched_ext_ops *|*'scx_bpf_*|* no function bpf_scx_*"},
    {"CONFIG_HID_BPF", "6.11", "the kernel has no struct hid_bpf_ops *"},
    {"CONFIG_NET_SCH_BPF", "6.16", "the kernel offers no struct Qdisc_ops *"},
    {"CONFIG_BPF_KPROBE_OVERRIDE", "4.16", "* bpf_override_return#*"},
    {"CONFIG_FUNCTION_ERROR_INJECTION", "4.16", "*_sys_* is not modifiable*|*_sys_* is not sleepable*"},
    {"CONFIG_XDP_SOCKETS", "4.18", "the kernel does not create the map * (xskmap,*"},
    {"CONFIG_CGROUP_NET_CLASSID", "4.3", "* bpf_skb_cgroup_classid#*"},
    {"CONFIG_XFRM", "4.18", "* bpf_skb_get_xfrm_state#*"},
    {"CONFIG_SYN_COOKIES", "6.0", "* bpf_tcp_raw_*_syncookie_*"},
    {"CONFIG_SOCK_CGROUP_DATA", "4.18", "* bpf_sk*_cgroup_id#*"},
});

constexpr std::string_view kNeedsTypes =
    "*kernel has no BTF*|*vmlinux BTF*|*kernel BTF*|*CONFIG_DEBUG_INFO_BTF*|*btf_vmlinux*";
constexpr std::string_view kNeedsConfig = "*system Kconfig*|*extern (kcfg)*|*extern 'CONFIG_*";
constexpr std::string_view kMayNeedModule = "*this kernel lacks*|*not found in kernel*|the kernel has no *";

bool shows_sign(const LoadResult& verdict, std::string_view signs) {
  return std::ranges::any_of(split(signs, '|'), [&](std::string_view sign) {
    return fnmatch(std::string(sign).c_str(), verdict.reason.c_str(), 0) == 0;
  });
}

std::string lack_behind(const LoadResult& verdict, const KernelBuild& build, const std::string& module_problem) {
  if (!build.has_types && shows_sign(verdict, kNeedsTypes)) return "BTF (CONFIG_DEBUG_INFO_BTF)";
  if (build.config.empty() && shows_sign(verdict, kNeedsConfig)) return "its configuration, for __kconfig externs";
  for (const auto& [option, since, signs] : kOptionalFeatures) {
    if (shows_sign(verdict, signs) && leading_numbers(build.release) >= leading_numbers(since) &&
        lacks_option(build.config, option))
      return std::string(option);
  }
  if (!module_problem.empty() && shows_sign(verdict, kMayNeedModule)) return "a working module " + module_problem;
  if (build.lacks_modules && shows_sign(verdict, kMayNeedModule)) return "its modules, which Debian did not serve";
  return "";
}

}  // namespace

KernelBuild host_build() {
  utsname names{};
  ::uname(&names);
  std::error_code ignored;
  KernelBuild build{.release = names.release, .has_types = std::filesystem::exists("/sys/kernel/btf/vmlinux", ignored)};
  for (const std::string& place : {"/boot/config-" + build.release, std::string("/proc/config.gz")}) {
    if (!build.config.empty() || ::access(place.c_str(), R_OK) != 0) continue;
    const Bytes text = decompressed(read_file(place));
    build.config.assign(text.begin(), text.end());
  }
  return build;
}

bool lacks_option(std::string_view config, std::string_view option) {
  // A few lines for `__kconfig` externs say nothing of the other options.
  return config.find("\nCONFIG_64BIT=y\n") != std::string_view::npos &&
         config.find(fmt::format("\n{}=y\n", option)) == std::string_view::npos;
}

void blame_build(LoadResult& verdict, const KernelBuild& build, const std::string& module_problem) {
  if (verdict.loaded || verdict.is_undecided) return;
  const std::string lack = lack_behind(verdict, build, module_problem);
  if (lack.empty()) return;
  verdict = {.reason = fmt::format("{}{}: {}", kKernelLacks, lack, verdict.reason),
             .type = verdict.type,
             .is_undecided = true};
}

}  // namespace bpftrim
