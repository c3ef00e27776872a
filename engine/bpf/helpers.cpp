#include "bpf/helpers.h"

#include <linux/bpf.h>

#include <unordered_map>

namespace bpftrim {
namespace {

// Left out on purpose are the helpers that take callbacks, dynptrs or a list of pointers, and trace_printk, which
// reads registers that its prototype does not name. get_current_comm and the string readers are 'u' because some
// kernels leave the end of their buffer as it was.
const std::unordered_map<std::int64_t, Prototype>& prototypes() {
  using enum Returns;
  static const std::unordered_map<std::int64_t, Prototype> table{
      {BPF_FUNC_map_lookup_elem, {"mk", MapValue}},
      {BPF_FUNC_map_update_elem, {"mkv."}},
      {BPF_FUNC_map_delete_elem, {"mk"}},
      {BPF_FUNC_probe_read, {"fsa"}},
      {BPF_FUNC_ktime_get_ns, {""}},
      {BPF_FUNC_get_prandom_u32, {""}},
      {BPF_FUNC_get_smp_processor_id, {""}},
      {BPF_FUNC_skb_store_bytes, {"..rs."}},
      {BPF_FUNC_l3_csum_replace, {"....."}},
      {BPF_FUNC_l4_csum_replace, {"....."}},
      {BPF_FUNC_tail_call, {".mc"}},
      {BPF_FUNC_clone_redirect, {"..."}},
      {BPF_FUNC_get_current_pid_tgid, {""}},
      {BPF_FUNC_get_current_uid_gid, {""}},
      {BPF_FUNC_get_current_comm, {"us"}},
      {BPF_FUNC_get_cgroup_classid, {"."}},
      {BPF_FUNC_skb_vlan_push, {"..."}},
      {BPF_FUNC_skb_vlan_pop, {"."}},
      {BPF_FUNC_skb_get_tunnel_key, {".us."}},
      {BPF_FUNC_skb_set_tunnel_key, {".rs."}},
      {BPF_FUNC_perf_event_read, {"m."}},
      {BPF_FUNC_redirect, {".."}},
      {BPF_FUNC_get_route_realm, {"."}},
      {BPF_FUNC_perf_event_output, {".m.rs"}},
      {BPF_FUNC_skb_load_bytes, {"..fs"}},
      {BPF_FUNC_get_stackid, {".m."}},
      {BPF_FUNC_csum_diff, {"rsrs."}},
      {BPF_FUNC_skb_get_tunnel_opt, {".us"}},
      {BPF_FUNC_skb_set_tunnel_opt, {".rs"}},
      {BPF_FUNC_skb_change_proto, {"..."}},
      {BPF_FUNC_skb_change_type, {".."}},
      {BPF_FUNC_skb_under_cgroup, {".m."}},
      {BPF_FUNC_get_hash_recalc, {"."}},
      {BPF_FUNC_get_current_task, {""}},
      {BPF_FUNC_current_task_under_cgroup, {"m."}},
      {BPF_FUNC_skb_change_tail, {"..."}},
      {BPF_FUNC_skb_pull_data, {".."}},
      {BPF_FUNC_csum_update, {".."}},
      {BPF_FUNC_set_hash_invalid, {"."}},
      {BPF_FUNC_get_numa_node_id, {""}},
      {BPF_FUNC_skb_change_head, {"..."}},
      {BPF_FUNC_xdp_adjust_head, {".."}},
      {BPF_FUNC_probe_read_str, {"usa"}},
      {BPF_FUNC_get_socket_cookie, {".", Number, reg_bit(1)}},
      {BPF_FUNC_get_socket_uid, {"."}},
      {BPF_FUNC_set_hash, {".."}},
      {BPF_FUNC_setsockopt, {"...rs"}},
      {BPF_FUNC_skb_adjust_room, {"...."}},
      {BPF_FUNC_redirect_map, {"m.."}},
      {BPF_FUNC_xdp_adjust_meta, {".."}},
      {BPF_FUNC_perf_event_read_value, {"m.us"}},
      {BPF_FUNC_perf_prog_read_value, {".us"}},
      {BPF_FUNC_getsockopt, {"...us"}},
      {BPF_FUNC_xdp_adjust_tail, {".."}},
      {BPF_FUNC_get_stack, {".us."}},
      {BPF_FUNC_skb_load_bytes_relative, {"..us."}},
      {BPF_FUNC_fib_lookup, {".us."}},
      {BPF_FUNC_rc_repeat, {"."}},
      {BPF_FUNC_rc_keydown, {"...."}},
      {BPF_FUNC_skb_cgroup_id, {"."}},
      {BPF_FUNC_get_current_cgroup_id, {""}},
      {BPF_FUNC_sk_lookup_tcp, {".rs..", Pointer}},
      {BPF_FUNC_sk_lookup_udp, {".rs..", Pointer}},
      {BPF_FUNC_sk_release, {"."}},
      {BPF_FUNC_rc_pointer_rel, {"..."}},
      {BPF_FUNC_spin_lock, {"."}},
      {BPF_FUNC_spin_unlock, {"."}},
      {BPF_FUNC_sk_fullsock, {".", Pointer}},
      {BPF_FUNC_tcp_sock, {".", Pointer}},
      {BPF_FUNC_skc_lookup_tcp, {".rs..", Pointer}},
      {BPF_FUNC_send_signal, {"."}},
      {BPF_FUNC_probe_read_user, {"fs."}},
      {BPF_FUNC_probe_read_kernel, {"fsa"}},
      {BPF_FUNC_probe_read_user_str, {"us."}},
      {BPF_FUNC_probe_read_kernel_str, {"usa"}},
      {BPF_FUNC_jiffies64, {""}},
      {BPF_FUNC_get_netns_cookie, {".", Number, reg_bit(1)}},
      {BPF_FUNC_sk_assign, {"...", Number, reg_bit(2)}},
      {BPF_FUNC_ktime_get_boot_ns, {""}},
      {BPF_FUNC_ringbuf_output, {"mrs."}},
      {BPF_FUNC_ringbuf_reserve, {"mc.", Pointer}},
      {BPF_FUNC_ringbuf_submit, {".."}},
      {BPF_FUNC_ringbuf_discard, {".."}},
      {BPF_FUNC_ringbuf_query, {"m."}},
      {BPF_FUNC_csum_level, {".."}},
      {BPF_FUNC_redirect_neigh, {".rs."}},
      {BPF_FUNC_redirect_peer, {".."}},
      {BPF_FUNC_get_current_task_btf, {"", Pointer}},
      {BPF_FUNC_ktime_get_coarse_ns, {""}},
      {BPF_FUNC_get_func_ip, {"."}},
      {BPF_FUNC_get_attach_cookie, {"."}},
      {BPF_FUNC_xdp_get_buff_len, {"."}},
      {BPF_FUNC_xdp_load_bytes, {"..us"}},
      {BPF_FUNC_xdp_store_bytes, {"..us"}},
  };
  return table;
}

}  // namespace

const Prototype* prototype_of(const Insn& call) {
  if (call.callee != Callee::Helper || call.ref != kNoRef) return nullptr;
  const auto found = prototypes().find(call.imm);
  return found == prototypes().end() ? nullptr : &found->second;
}

bool may_change_packet(const Insn& insn) {
  if (insn.op != Op::Call || insn.callee != Callee::Helper) return false;
  switch (insn.imm) {
    case BPF_FUNC_tail_call:
    case BPF_FUNC_clone_redirect:
    case BPF_FUNC_l3_csum_replace:
    case BPF_FUNC_l4_csum_replace:
    case BPF_FUNC_skb_store_bytes:
    case BPF_FUNC_skb_vlan_push:
    case BPF_FUNC_skb_vlan_pop:
    case BPF_FUNC_skb_change_proto:
    case BPF_FUNC_skb_change_head:
    case BPF_FUNC_skb_change_tail:
    case BPF_FUNC_skb_pull_data:
    case BPF_FUNC_skb_adjust_room:
    case BPF_FUNC_xdp_adjust_head:
    case BPF_FUNC_xdp_adjust_meta:
    case BPF_FUNC_xdp_adjust_tail:
    case BPF_FUNC_msg_pull_data:
    case BPF_FUNC_msg_push_data:
    case BPF_FUNC_msg_pop_data:
    case BPF_FUNC_lwt_push_encap:
    case BPF_FUNC_lwt_seg6_store_bytes:
    case BPF_FUNC_lwt_seg6_adjust_srh:
    case BPF_FUNC_lwt_seg6_action:
    case BPF_FUNC_store_hdr_opt: return true;
    default: return false;
  }
}

bool has_fixed_key_size(std::uint32_t map_type) {
  switch (map_type) {
    case BPF_MAP_TYPE_ARRAY:
    case BPF_MAP_TYPE_PERCPU_ARRAY:
    case BPF_MAP_TYPE_ARRAY_OF_MAPS:
    case BPF_MAP_TYPE_DEVMAP:
    case BPF_MAP_TYPE_DEVMAP_HASH:
    case BPF_MAP_TYPE_CPUMAP:
    case BPF_MAP_TYPE_XSKMAP:
    case BPF_MAP_TYPE_SOCKMAP: return true;
    default: return false;
  }
}

bool has_plain_values(std::uint32_t map_type) {
  switch (map_type) {
    case BPF_MAP_TYPE_HASH:
    case BPF_MAP_TYPE_ARRAY:
    case BPF_MAP_TYPE_PERCPU_HASH:
    case BPF_MAP_TYPE_PERCPU_ARRAY:
    case BPF_MAP_TYPE_LRU_HASH:
    case BPF_MAP_TYPE_LRU_PERCPU_HASH:
    case BPF_MAP_TYPE_LPM_TRIE: return true;
    default: return false;
  }
}

}  // namespace bpftrim
