#include "proof/whole/helper_traits.h"

#include <linux/bpf.h>

#include <map>

namespace bpftrim {

HelperTraits traits_of_helper(std::int64_t id) {
  using enum HelperTraits::Nature;
  using enum HelperTraits::Answer;
  constexpr RegSet kR1 = reg_bit(1);
  constexpr RegSet kR2 = reg_bit(2);
  constexpr RegSet kR3 = reg_bit(3);
  constexpr RegSet kR4 = reg_bit(4);
  constexpr RegSet kR5 = reg_bit(5);
  static const std::map<std::int64_t, HelperTraits> table{
      {BPF_FUNC_get_smp_processor_id, {Fixed, HalfWord}},
      {BPF_FUNC_get_numa_node_id, {Fixed}},
      {BPF_FUNC_get_current_pid_tgid, {Fixed}},
      {BPF_FUNC_get_current_uid_gid, {Fixed}},
      {BPF_FUNC_get_current_task, {Fixed}},
      {BPF_FUNC_get_current_task_btf, {Fixed}},
      {BPF_FUNC_get_current_cgroup_id, {Fixed}},
      {BPF_FUNC_ktime_get_ns, {Asks}},
      {BPF_FUNC_ktime_get_boot_ns, {Asks}},
      {BPF_FUNC_ktime_get_coarse_ns, {Asks}},
      {BPF_FUNC_jiffies64, {Asks}},
      {BPF_FUNC_get_prandom_u32, {Asks, HalfWord}},
      {BPF_FUNC_get_current_comm, {Asks, Status, 0, true}},
      {BPF_FUNC_get_cgroup_classid, {Asks}},
      {BPF_FUNC_get_route_realm, {Asks}},
      {BPF_FUNC_get_socket_cookie, {Asks}},
      {BPF_FUNC_get_socket_uid, {Asks}},
      {BPF_FUNC_get_netns_cookie, {Asks}},
      {BPF_FUNC_get_func_ip, {Asks}},
      {BPF_FUNC_get_attach_cookie, {Asks}},
      {BPF_FUNC_skb_cgroup_id, {Asks}},
      {BPF_FUNC_skb_under_cgroup, {Asks, Word, kR3}},
      {BPF_FUNC_current_task_under_cgroup, {Asks, Word, kR2}},
      {BPF_FUNC_xdp_get_buff_len, {Asks}},
      {BPF_FUNC_csum_diff, {Asks, Word, kR5}},
      {BPF_FUNC_probe_read_str, {Asks, Word, 0, true}},
      {BPF_FUNC_probe_read_user_str, {Asks, Word, 0, true}},
      {BPF_FUNC_probe_read_kernel_str, {Asks, Word, 0, true}},
      {BPF_FUNC_get_stack, {Asks, Word, 0, true}},
      {BPF_FUNC_perf_event_read_value, {Asks, Status, 0, true}},
      {BPF_FUNC_perf_prog_read_value, {Asks, Status, 0, true}},
      {BPF_FUNC_skb_load_bytes, {Asks, Status, kR2}},
      {BPF_FUNC_skb_load_bytes_relative, {Asks, Status, kR2 | kR5, true}},
      {BPF_FUNC_xdp_load_bytes, {Asks, Status, kR2, true}},
      {BPF_FUNC_skb_get_tunnel_key, {Asks, Status, 0, true}},
      {BPF_FUNC_fib_lookup, {Observes, Word, kR4}},
      {BPF_FUNC_get_stackid, {Observes}},
      {BPF_FUNC_perf_event_output, {Observes, Status}},
      {BPF_FUNC_sk_lookup_tcp, {Observes}},
      {BPF_FUNC_sk_lookup_udp, {Observes}},
      {BPF_FUNC_skc_lookup_tcp, {Observes}},
      {BPF_FUNC_tail_call, {Observes, Word, kR3}},
      {BPF_FUNC_rc_repeat, {Observes}},
      {BPF_FUNC_rc_keydown, {Observes, Word, kR2 | kR4}},
      {BPF_FUNC_rc_pointer_rel, {Observes, Word, kR2 | kR3}},
      {BPF_FUNC_skb_store_bytes, {Acts, Status, kR2}},
      {BPF_FUNC_l3_csum_replace, {Acts, Status, kR2}},
      {BPF_FUNC_l4_csum_replace, {Acts, Status, kR2}},
      {BPF_FUNC_clone_redirect, {Acts, Word, kR2}},
      {BPF_FUNC_skb_vlan_push, {Acts, Status, kR2 | kR3}},
      {BPF_FUNC_skb_vlan_pop, {Acts, Status}},
      {BPF_FUNC_skb_change_proto, {Acts, Status, kR2}},
      {BPF_FUNC_skb_change_type, {Acts, Status, kR2}},
      {BPF_FUNC_skb_change_tail, {Acts, Status, kR2}},
      {BPF_FUNC_skb_change_head, {Acts, Status, kR2}},
      {BPF_FUNC_skb_pull_data, {Acts, Status, kR2}},
      {BPF_FUNC_skb_adjust_room, {Acts, Status, kR2 | kR3}},
      {BPF_FUNC_csum_update, {Acts, Word, kR2}},
      {BPF_FUNC_set_hash, {Acts, Status, kR2}},
      {BPF_FUNC_setsockopt, {Acts, Word, kR2 | kR3}},
      {BPF_FUNC_getsockopt, {Acts, Word, kR2 | kR3}},
      {BPF_FUNC_xdp_adjust_head, {Acts, Status, kR2}},
      {BPF_FUNC_xdp_adjust_meta, {Acts, Status, kR2}},
      {BPF_FUNC_xdp_adjust_tail, {Acts, Status, kR2}},
      {BPF_FUNC_xdp_store_bytes, {Acts, Status, kR2}},
      {BPF_FUNC_redirect, {Acts, Word, kR1}},
      {BPF_FUNC_redirect_neigh, {Acts, Word, kR1}},
      {BPF_FUNC_redirect_peer, {Acts, Word, kR1}},
      {BPF_FUNC_send_signal, {Acts, Status, kR1}},
      {BPF_FUNC_ringbuf_output, {Acts, Status}},
  };
  const auto found = table.find(id);
  return found == table.end() ? HelperTraits{} : found->second;
}

// Among those that are left out, clone_redirect transmits a packet, the socket lookups run sk_lookup and reuseport
// programs, get_hash_recalc runs a flow dissector, and setsockopt starts a congestion control.
Reentry reentry_of_helper(std::int64_t id) {
  switch (id) {
    case BPF_FUNC_probe_read:
    case BPF_FUNC_probe_read_kernel:
    case BPF_FUNC_probe_read_user:
    case BPF_FUNC_tail_call:
    case BPF_FUNC_redirect:
    case BPF_FUNC_redirect_map:
    case BPF_FUNC_redirect_neigh:
    case BPF_FUNC_redirect_peer:
    case BPF_FUNC_xdp_adjust_head:
    case BPF_FUNC_xdp_adjust_meta:
    case BPF_FUNC_xdp_store_bytes:
    case BPF_FUNC_csum_update:
    case BPF_FUNC_csum_level:
    case BPF_FUNC_set_hash:
    case BPF_FUNC_set_hash_invalid:
    case BPF_FUNC_skb_change_type:
    case BPF_FUNC_skb_get_tunnel_opt:
    case BPF_FUNC_sk_fullsock:
    case BPF_FUNC_tcp_sock:
    case BPF_FUNC_get_stackid:
    case BPF_FUNC_perf_event_read:
    case BPF_FUNC_perf_event_output:
    case BPF_FUNC_ringbuf_output:
    case BPF_FUNC_ringbuf_submit:
    case BPF_FUNC_ringbuf_discard:
    case BPF_FUNC_ringbuf_query:
    case BPF_FUNC_spin_lock:
    case BPF_FUNC_spin_unlock: return Reentry::None;
    case BPF_FUNC_skb_store_bytes:
    case BPF_FUNC_l3_csum_replace:
    case BPF_FUNC_l4_csum_replace:
    case BPF_FUNC_skb_vlan_push:
    case BPF_FUNC_skb_vlan_pop:
    case BPF_FUNC_skb_change_proto:
    case BPF_FUNC_skb_change_head:
    case BPF_FUNC_skb_change_tail:
    case BPF_FUNC_skb_pull_data:
    case BPF_FUNC_skb_adjust_room:
    case BPF_FUNC_skb_set_tunnel_key:
    case BPF_FUNC_skb_set_tunnel_opt:
    case BPF_FUNC_xdp_adjust_tail:
    case BPF_FUNC_fib_lookup:
    case BPF_FUNC_send_signal:
    case BPF_FUNC_rc_repeat:
    case BPF_FUNC_rc_keydown:
    case BPF_FUNC_rc_pointer_rel: return Reentry::Tracers;
    default: break;
  }
  const HelperTraits::Nature nature = traits_of_helper(id).nature;
  return nature == HelperTraits::Nature::Asks || nature == HelperTraits::Nature::Fixed ? Reentry::None : Reentry::Any;
}

bool reads_call_stack_at(const Insn& insn) {
  return insn == make_helper_call(BPF_FUNC_get_stack) || insn == make_helper_call(BPF_FUNC_get_stackid) ||
         insn == make_helper_call(BPF_FUNC_get_task_stack);
}

std::string helper_name(std::int64_t id) {
#define BPFTRIM_HELPER_NAME(name) {BPF_FUNC_##name, "bpf_" #name}
  static const std::map<std::int64_t, const char*> names{__BPF_FUNC_MAPPER(BPFTRIM_HELPER_NAME)};
#undef BPFTRIM_HELPER_NAME
  const auto found = names.find(id);
  return found == names.end() ? "helper " + std::to_string(id) : found->second;
}

}  // namespace bpftrim
