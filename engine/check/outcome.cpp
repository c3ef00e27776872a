#include "check/outcome.h"

#include <fmt/core.h>
#include <fnmatch.h>

#include <algorithm>
#include <array>
#include <span>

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
    "*not supported*",
    "JIT does not support *",
    "JIT is required *",
    "tail_calls are not allowed in *programs with bpf-to-bpf calls",
});

constexpr auto kVerifierLimits = std::to_array<const char*>({
    "BPF program is too large*",
    "The sequence of * jumps is too complex*",
    "combined stack size of *",
    "the call stack of * frames is too deep*",
});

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

std::string without_numbers(std::string text) {
  std::erase_if(text, [](char c) { return (c >= '0' && c <= '9') || c == '-'; });
  return text;
}

}  // namespace

LoadOutcome outcome_of(const LoadResult& verdict) {
  if (verdict.loaded) return LoadOutcome::Loaded;
  if (verdict.is_unanswered) return LoadOutcome::Unverified;
  if (!verdict.log.empty()) return LoadOutcome::Refused;
  return has_reason(verdict, kOutOfReach) ? LoadOutcome::Unverified : LoadOutcome::Unloadable;
}

std::string_view name_of(LoadOutcome outcome) {
  constexpr std::array<std::string_view, 4> kNames{"loaded", "refused", "unloadable", "unverified"};
  return kNames.at(static_cast<std::size_t>(outcome));
}

bool lacks_feature(const LoadResult& verdict) {
  return has_reason(verdict, kMissingFeatures) || std::ranges::any_of(kLateFields, [&](const LateField& field) {
           return verdict.type == field.type &&
                  verdict.reason.starts_with(fmt::format("invalid bpf_context access off={} ", field.offset));
         });
}

bool hits_limit(const LoadResult& verdict) { return has_reason(verdict, kVerifierLimits); }

bool same_complaint(const LoadResult& a, const LoadResult& b) {
  return !a.loaded && !b.loaded && without_numbers(a.reason) == without_numbers(b.reason);
}

}  // namespace bpftrim
