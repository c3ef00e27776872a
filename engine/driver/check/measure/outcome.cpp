#include "driver/check/measure/outcome.h"

#include <fmt/core.h>
#include <fnmatch.h>

#include <algorithm>
#include <array>
#include <cctype>
#include <span>
#include <utility>

#include "driver/limits.h"
#include "kernel/acceptance.h"
#include "support/scanner.h"

namespace bpftrim {
namespace {

// Each of these lists holds shell patterns for a verdict's reason. What none matches counts against the program.

constexpr auto kOutOfReach = std::to_array<const char*>({
    // The target of a freplace, tracing or struct_ops program, or a map by index.
    "*only its application*",
    "*refers to section .jumptables*",
    "no permission to load *",
    "*Operation not permitted*",
    // A target that is named as MODULE:FUNCTION, where the module is not loaded.
    "the kernel has no function *:* to load it for",
    // This type depends on a driver's option that no stock kernel has, whatever its version.
    "the kernel takes no lirc_mode2 programs*",
});

constexpr auto kMissingFeatures = std::to_array<const char*>({
    // A helper, and also the call that libbpf puts in place of a kfunc or a CO-RE field that it does not find.
    "invalid func *",
    "unknown func *",
    "program of this type cannot use helper *",
    "calling kernel function * is not allowed",
    "unknown opcode *",
    "* uses reserved fields",
    "* not supported without CONFIG_*",
    "* not supported yet*",
    "map_ptr access not supported for map type *",
    "JIT does not support *",
    "JIT is required *",
    "tail_calls are not allowed in *programs with bpf-to-bpf calls",
});

constexpr auto kLimitsBesideWork = std::to_array<const char*>({
    "combined stack size of *",
    "the call stack of * frames is too deep*",
    // The frozen copy of `.rodata` is one more.
    "The total number of maps per program has reached the limit*",
});

constexpr auto kNeededConstants = std::to_array<const char*>({
    "infinite loop detected*",
    "*does not point to a readonly map*",
    "* is not a const*",
    "* a known constant*",
    "* has to be at * constant offset*",
    "* unbounded size, use *",  // Linux 5.10's words for the size of a ring buffer's record.
    "variable * access var_off=*",
    "* invalid variable offset*",
});

/// A kind of context, with shell patterns for the helpers that take it.
struct ContextKind {
  std::vector<std::string_view> types;
  std::vector<const char*> helpers;
};

/// No kernel opens a helper to a program type that has no such context to give it. The types that are not listed, such
/// as tracing, can come by pointers of any kind, and sk_reuseport has its own forms of some helpers.
const std::vector<ContextKind>& context_kinds() {
  static const std::vector<ContextKind> kinds{
      {{"socket_filter", "sched_cls", "sched_act", "cgroup_skb", "lwt_in", "lwt_out", "lwt_xmit", "lwt_seg6local",
        "sk_skb", "flow_dissector"},
       {"bpf_skb_*", "bpf_l[34]_csum_replace", "bpf_csum_update", "bpf_csum_level", "bpf_clone_redirect", "bpf_lwt_*",
        "bpf_get_hash_recalc", "bpf_set_hash*", "bpf_get_route_realm", "bpf_sk_redirect_*"}},
      {{"xdp"}, {"bpf_xdp_*"}},
      {{"sk_msg"}, {"bpf_msg_*"}},
      {{"sock_ops"}, {"bpf_sock_ops_cb_flags_set", "bpf_*_hdr_opt", "bpf_sock_map_update", "bpf_sock_hash_update"}},
      {{"cgroup_sysctl"}, {"bpf_sysctl_*"}},
      {{"perf_event"}, {"bpf_perf_prog_read_value"}},
      {{"kprobe"}, {"bpf_override_return"}},
      {{"lirc_mode2"}, {"bpf_rc_*"}},
      {{"cgroup_sock_addr"}, {"bpf_bind"}},
      {{"tracepoint", "cgroup_sock", "cgroup_sockopt", "cgroup_device", "sk_lookup"}, {}},
  };
  return kinds;
}

/// The fields that contexts have gained since Linux 5.10.
struct LateField {
  std::string_view type;
  int offset = 0;
};
constexpr auto kLateFields = std::to_array<LateField>({
    {"sched_cls", 180},    // tstamp_type
    {"sched_cls", 184},    // hwtstamp
    {"sched_act", 180},    // tstamp_type
    {"sched_act", 184},    // hwtstamp
    {"sk_lookup", 64},     // ingress_ifindex
    {"sk_reuseport", 40},  // sk
    {"sk_reuseport", 48},  // migrating_sk
    {"sock_ops", 216},     // skb_hwtstamp
});

bool has_reason(const LoadResult& verdict, std::span<const char* const> patterns) {
  return std::ranges::any_of(patterns,
                             [&](const char* pattern) { return fnmatch(pattern, verdict.reason.c_str(), 0) == 0; });
}

bool calls_helper_of_other_context(const LoadResult& verdict) {
  const std::size_t start = verdict.reason.find(" bpf_");
  const std::size_t end = verdict.reason.find('#', start);
  if (end == std::string::npos) return false;
  const std::string helper = verdict.reason.substr(start + 1, end - start - 1);
  if (helper.ends_with("_output")) return false;  // These take the kernel's own structs, from tracing programs.
  const auto is_own = [&](const ContextKind& kind) { return std::ranges::count(kind.types, verdict.type) > 0; };
  const auto is_named = [&](const char* pattern) { return fnmatch(pattern, helper.c_str(), 0) == 0; };
  return std::ranges::any_of(context_kinds(), is_own) &&
         std::ranges::any_of(context_kinds(), [&](const ContextKind& kind) {
           return !is_own(kind) && std::ranges::any_of(kind.helpers, is_named);
         });
}

/// The text of the last source line in the log, without blanks. Newer kernels add " @ file.c:12" to it.
std::string faulty_line(const LoadResult& verdict) {
  std::string text;
  for (const std::string_view line : split(verdict.log, '\n')) {
    if (line.starts_with("; ") && !line.ends_with(":0")) text = line.substr(1, line.rfind(" @ ") - 1);
  }
  std::erase_if(text, [](unsigned char c) { return std::isspace(c) != 0; });
  return text;
}

std::string without_numbers(std::string text) {
  std::erase_if(text, [](char c) { return (c >= '0' && c <= '9') || c == '-'; });
  return text;
}

}  // namespace

LoadOutcome outcome_of(const LoadResult& verdict) {
  if (verdict.loaded) return LoadOutcome::Loaded;
  if (verdict.is_unanswered || verdict.is_undecided) return LoadOutcome::Unverified;
  if (!verdict.log.empty()) return LoadOutcome::Refused;
  return has_reason(verdict, kOutOfReach) ? LoadOutcome::Unverified : LoadOutcome::Unloadable;
}

std::string_view name_of(LoadOutcome outcome) {
  constexpr std::array<std::string_view, 4> kNames{"loaded", "refused", "unloadable", "unverified"};
  return kNames.at(static_cast<std::size_t>(outcome));
}

bool lacks_feature(const LoadResult& verdict) {
  if (calls_helper_of_other_context(verdict)) return false;
  return has_reason(verdict, kMissingFeatures) || std::ranges::any_of(kLateFields, [&](const LateField& field) {
           return verdict.type == field.type &&
                  verdict.reason.starts_with(fmt::format("invalid bpf_context access off={} ", field.offset));
         });
}

bool hits_limit(const LoadResult& verdict) {
  return exceeds_work_limit(verdict) || has_reason(verdict, kLimitsBesideWork);
}

bool is_over_limit(const LoadResult& verdict) {
  return verdict.loaded && std::cmp_greater(verdict.verified_instructions, KernelLimits().verified_instructions);
}

std::string why_unsound(const LoadResult& verdict) {
  if (is_over_limit(verdict)) {
    return fmt::format("it takes {} verified instructions, and other kernels stop at {}", verdict.verified_instructions,
                       KernelLimits().verified_instructions);
  }
  if (!verdict.reason.starts_with("BPF program is too large")) return with_setup_hint(verdict.reason);
  // The verifier's words for its limit on work read as if they were about size.
  return verdict.reason + " (this limits the verifier's work over all paths, not the size)";
}

bool needs_constant(const LoadResult& verdict) { return has_reason(verdict, kNeededConstants); }

bool same_words(const LoadResult& a, const LoadResult& b) {
  return !a.loaded && !b.loaded && without_numbers(a.reason) == without_numbers(b.reason);
}

bool same_complaint(const LoadResult& a, const LoadResult& b) {
  if (!same_words(a, b)) return false;
  const std::string first = faulty_line(a);
  const std::string second = faulty_line(b);
  return first.empty() || second.empty() || first == second;
}

}  // namespace bpftrim
