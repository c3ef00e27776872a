#include "elf/file/section_names.h"

#include <algorithm>
#include <initializer_list>
#include <string>

namespace bpftrim {
namespace {

bool starts_with_any(std::string_view name, std::initializer_list<std::string_view> prefixes) {
  return std::ranges::any_of(prefixes, [&](std::string_view prefix) { return name.starts_with(prefix); });
}

/// Whether `name` is `family` itself, or goes on after it with `separator`.
bool in_family(std::string_view name, std::string_view family, char separator) {
  return name.starts_with(family) && (name.size() == family.size() || name[family.size()] == separator);
}

/// libbpf reads a leading question mark as "do not load unless asked".
std::string_view without_optional_mark(std::string_view name) { return name.substr(name.starts_with('?') ? 1 : 0); }

}  // namespace

bool has_packet_access(std::string_view name) {
  return starts_with_any(std::string(without_optional_mark(name)) + '/',
                         {"xdp", "tc/", "tcx/", "netkit/", "classifier", "action"});
}

Hook hook_of_section(std::string_view name) {
  // Loaders before libbpf 1.0 matched bare prefixes, as in "xdp_fwd" and "socket1". A prefix that ends in a slash here
  // is too short for that, and matches only a whole word.
  const std::string path = std::string(without_optional_mark(name)) + '/';
  if (path.starts_with("xdp")) return Hook::Xdp;
  if (has_packet_access(name) ||
      starts_with_any(path, {"socket", "cgroup_skb", "cgroup/skb", "lwt_", "sk_skb", "flow_dissector"})) {
    return Hook::SocketBuffer;
  }
  // The writable raw tracepoints, "raw_tp.w", are not among these: their first field is a pointer.
  if (starts_with_any(path, {"kprobe", "kretprobe", "uprobe", "uretprobe", "ksyscall", "kretsyscall", "usdt",
                             "tracepoint/", "tp/", "raw_tracepoint/", "raw_tp/", "perf_event", "lirc_mode2"})) {
    return Hook::Numbers;
  }
  if (starts_with_any(path, {"raw_tracepoint.w", "raw_tp.w", "tp_btf", "fentry", "fexit", "fmod_ret", "fsession",
                             "lsm/", "lsm.s/", "lsm_cgroup", "iter/", "iter.s/", "struct_ops", "cgroup/", "sockops",
                             "sk_msg", "sk_lookup", "sk_reuseport", "netfilter"})) {
    return Hook::Other;
  }
  return Hook::Unknown;
}

Hook hook_of_context(std::string_view type) {
  if (type == "xdp_md") return Hook::Xdp;
  if (type == "__sk_buff") return Hook::SocketBuffer;
  if (type == "pt_regs" || type == "bpf_perf_event_data") return Hook::Numbers;
  const bool is_other = starts_with_any(type, {"bpf_sock", "bpf_sk_lookup", "bpf_sysctl", "bpf_cgroup_dev_ctx",
                                               "bpf_nf_ctx", "bpf_iter__", "sk_msg_md", "sk_reuseport_md"});
  return is_other ? Hook::Other : Hook::Unknown;
}

bool has_context_in_memory(std::string_view name) {
  return hook_of_section(name) == Hook::Numbers && !without_optional_mark(name).starts_with("perf_event");
}

bool is_iterator_section(std::string_view name) {
  return in_family(without_optional_mark(name), "iter", '/') || in_family(without_optional_mark(name), "iter.s", '/');
}

bool may_iterate_over_elements(std::string_view name) {
  return name.ends_with("/bpf_map_elem") || (is_iterator_section(name) && name.find('/') == std::string_view::npos);
}

bool is_subprogram_section(std::string_view name) { return in_family(name, ".text", '.'); }

bool is_legacy_map_section(std::string_view name) {
  // The second is where ir-keytable's loader looks for them.
  return in_family(name, "maps", '/') || name == "lirc_mode2/maps";
}

bool is_map_section(std::string_view name) { return name == ".maps" || is_legacy_map_section(name); }

bool is_data_section(std::string_view name) {
  return in_family(name, ".data", '.') || in_family(name, ".rodata", '.') || in_family(name, ".bss", '.');
}

bool is_initializer_section(std::string_view name) {
  return name == ".maps" || in_family(without_optional_mark(name), ".struct_ops", '.');
}

bool is_debug_section(std::string_view name) {
  return starts_with_any(name, {".debug_", ".zdebug_"}) || name == ".eh_frame" || name == ".gnu_debuglink";
}

}  // namespace bpftrim
