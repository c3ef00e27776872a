#include "bpf/helpers.h"

#include <linux/bpf.h>

#include <algorithm>
#include <array>
#include <map>

namespace bpftrim {
namespace helper_table {

using enum Returns;
using enum Helper::Effect;
using enum Helper::Reentry;
using enum Helper::Mark;
using Model = Helper::Model;

// A fusion is made anew whenever it is applied, and its stored steps fit only the same code. So to give another helper
// `kKeepsInputs`, however true, costs users those steps.
constexpr auto kRows = std::to_array<Helper>({
    {BPF_FUNC_map_lookup_elem, {"mk", MapValue}, Acts, Any, kKeepsInputs, Model::LooksUp},
    {BPF_FUNC_map_update_elem, {"mkv.", Word}, Acts, Any, kKeepsInputs | kUpdatesMap, Model::UpdatesMap},
    {BPF_FUNC_map_delete_elem, {"mk", Word}, Acts, Any, kKeepsInputs | kUpdatesMap},
    {BPF_FUNC_probe_read, {"fsa", Word}, Acts, None, kOnlyReads},
    {BPF_FUNC_ktime_get_ns, {"", Word}, Asks, None, kKeepsInputs | kOnlyReads},
    {BPF_FUNC_get_prandom_u32, {"", HalfWord}, Asks, None, kKeepsInputs},
    {BPF_FUNC_get_smp_processor_id, {"", HalfWord}, Fixed, None, kKeepsInputs | kIsFastCall | kOnlyReads},
    {BPF_FUNC_skb_store_bytes, {".wrs.", Status}, Acts, Tracers, kChangesPacket, Model::StoresPacket},
    {BPF_FUNC_l3_csum_replace, {".w...", Status}, Acts, Tracers, kChangesPacket, Model::ReplacesChecksum},
    {BPF_FUNC_l4_csum_replace, {".w...", Status}, Acts, Tracers, kChangesPacket},
    {BPF_FUNC_tail_call, {".mi", Word}, Observes, None, kKeepsMap | kChangesPacket},
    {BPF_FUNC_clone_redirect, {".w.", Word}, Acts, Any, kChangesPacket},
    {BPF_FUNC_get_current_pid_tgid, {"", Word}, Fixed, None, kKeepsInputs | kOnlyReads},
    {BPF_FUNC_get_current_uid_gid, {"", Word}, Fixed, None, kKeepsInputs | kOnlyReads},
    {BPF_FUNC_get_current_comm, {"os", Status}, Asks, None, kOnlyReads},
    {BPF_FUNC_get_cgroup_classid, {".", Word}, Asks, None},
    {BPF_FUNC_skb_vlan_push, {".ww", Status}, Acts, Tracers, kChangesPacket},
    {BPF_FUNC_skb_vlan_pop, {".", Status}, Acts, Tracers, kChangesPacket},
    {BPF_FUNC_skb_get_tunnel_key, {".os.", Status}, Asks, None},
    {BPF_FUNC_skb_set_tunnel_key, {".rs.", Word}, Acts, Tracers},
    {BPF_FUNC_perf_event_read, {"m.", Word}, Acts, None, kKeepsMap},
    {BPF_FUNC_redirect, {"w.", Word}, Acts, None, kKeepsInputs},
    {BPF_FUNC_get_route_realm, {".", Word}, Asks, None, kNeedsRouteRealm},
    {BPF_FUNC_perf_event_output, {".m.rl", Status}, Observes, None, kKeepsInputs | kKeepsMap},
    {BPF_FUNC_skb_load_bytes, {".wfs", Status}, Asks, None, kFillsUnprivileged | kOnlyReads, Model::LoadsPacket},
    {BPF_FUNC_get_stackid, {".m.", Word}, Observes, None, kKeepsMap | kReadsCallStack | kNeedsCallChain},
    {BPF_FUNC_csum_diff, {"rsrsw", Word}, Asks, None, kKeepsInputs | kOnlyReads, Model::SumsWords},
    {BPF_FUNC_skb_get_tunnel_opt, {".us", Word}, Acts, None},
    {BPF_FUNC_skb_set_tunnel_opt, {".rs", Word}, Acts, Tracers},
    {BPF_FUNC_skb_change_proto, {".w.", Status}, Acts, Tracers, kChangesPacket},
    {BPF_FUNC_skb_change_type, {".w", Status}, Acts, None},
    {BPF_FUNC_skb_under_cgroup, {".mw", Word}, Asks, None, kKeepsMap},
    {BPF_FUNC_get_hash_recalc, {".", Word}, Acts, Any},
    {BPF_FUNC_get_current_task, {"", Word}, Fixed, None, kKeepsInputs | kOnlyReads},
    {BPF_FUNC_current_task_under_cgroup, {"mw", Word}, Asks, None, kKeepsMap},
    {BPF_FUNC_skb_change_tail, {".w.", Status}, Acts, Tracers, kChangesPacket},
    {BPF_FUNC_skb_pull_data, {".w", Status}, Acts, Tracers, kChangesPacket, Model::PullsPacket},
    {BPF_FUNC_csum_update, {".w", Word}, Acts, None},
    {BPF_FUNC_set_hash_invalid, {".", Word}, Acts, None},
    {BPF_FUNC_get_numa_node_id, {"", Word}, Fixed, None, kOnlyReads},
    {BPF_FUNC_skb_change_head, {".w.", Status}, Acts, Tracers, kChangesPacket},
    {BPF_FUNC_xdp_adjust_head, {".w", Status}, Acts, None, kChangesPacket},
    {BPF_FUNC_probe_read_str, {"osa", Length}, Asks, None, kOnlyReads},
    {BPF_FUNC_get_socket_cookie, {"z", Word}, Asks, None},
    {BPF_FUNC_get_socket_uid, {".", Word}, Asks, None},
    {BPF_FUNC_set_hash, {".w", Status}, Acts, None},
    {BPF_FUNC_setsockopt, {".wwrs", Word}, Acts, Any},
    {BPF_FUNC_skb_adjust_room, {".ww.", Status}, Acts, Tracers, kChangesPacket},
    {BPF_FUNC_redirect_map, {"m..", Word}, Acts, None, kKeepsInputs | kKeepsMap},
    {BPF_FUNC_xdp_adjust_meta, {".w", Status}, Acts, None, kChangesPacket},
    {BPF_FUNC_perf_event_read_value, {"m.os", Status}, Asks, None, kKeepsMap},
    {BPF_FUNC_perf_prog_read_value, {".os", Status}, Asks, None},
    {BPF_FUNC_getsockopt, {".wwus", Word}, Acts, Any},
    {BPF_FUNC_xdp_adjust_tail, {".w", Status}, Acts, Tracers, kChangesPacket},
    {BPF_FUNC_get_stack, {".os.", Length}, Asks, None, kReadsCallStack | kNeedsCallChain},
    {BPF_FUNC_skb_load_bytes_relative, {".wosw", Status}, Asks, None, kOnlyReads},
    {BPF_FUNC_fib_lookup, {".usw", Word}, Observes, Tracers},
    {BPF_FUNC_rc_repeat, {".", Word}, Observes, Tracers},
    {BPF_FUNC_rc_keydown, {".w.w", Word}, Observes, Tracers},
    {BPF_FUNC_skb_cgroup_id, {".", Word}, Asks, None},
    {BPF_FUNC_get_current_cgroup_id, {"", Word}, Fixed, None, kKeepsInputs | kOnlyReads},
    {BPF_FUNC_sk_lookup_tcp, {".rs..", Pointer}, Observes, Any},
    {BPF_FUNC_sk_lookup_udp, {".rs..", Pointer}, Observes, Any},
    {BPF_FUNC_sk_release, {".", Word}, Acts, Any},
    {BPF_FUNC_rc_pointer_rel, {".ww", Word}, Observes, Tracers},
    {BPF_FUNC_spin_lock, {".", Word}, Acts, None, kKeepsInputs | kLocks},
    {BPF_FUNC_spin_unlock, {".", Word}, Acts, None, kKeepsInputs | kLocks},
    {BPF_FUNC_sk_fullsock, {".", Pointer}, Acts, None},
    {BPF_FUNC_tcp_sock, {".", Pointer}, Acts, None},
    {BPF_FUNC_skc_lookup_tcp, {".rs..", Pointer}, Observes, Any},
    {BPF_FUNC_send_signal, {"w", Status}, Acts, Tracers},
    {BPF_FUNC_probe_read_user, {"fs.", Word}, Acts, None, kOnlyReads},
    {BPF_FUNC_probe_read_kernel, {"fsa", Word}, Acts, None, kOnlyReads, Model::ReadsKernel},
    {BPF_FUNC_probe_read_user_str, {"os.", Length}, Asks, None, kOnlyReads},
    {BPF_FUNC_probe_read_kernel_str, {"osa", Length}, Asks, None, kOnlyReads},
    {BPF_FUNC_jiffies64, {"", Word}, Asks, None, kKeepsInputs | kOnlyReads},
    {BPF_FUNC_get_netns_cookie, {"z", Word}, Asks, None},
    {BPF_FUNC_sk_assign, {".z.", Word}, Acts, Any},
    {BPF_FUNC_ktime_get_boot_ns, {"", Word}, Asks, None, kKeepsInputs | kOnlyReads},
    {BPF_FUNC_ringbuf_output, {"mrl.", Status}, Acts, None, kKeepsInputs | kKeepsMap},
    {BPF_FUNC_ringbuf_reserve, {"mc.", Pointer}, Acts, Any, kKeepsMap},
    {BPF_FUNC_ringbuf_submit, {"..", Word}, Acts, None},
    {BPF_FUNC_ringbuf_discard, {"..", Word}, Acts, None},
    {BPF_FUNC_ringbuf_query, {"m.", Word}, Acts, None, kKeepsMap},
    {BPF_FUNC_csum_level, {"..", Word}, Acts, None},
    {BPF_FUNC_redirect_neigh, {"wrs.", Word}, Acts, None},
    {BPF_FUNC_redirect_peer, {"w.", Word}, Acts, None},
    {BPF_FUNC_get_current_task_btf, {"", Pointer}, Fixed, None, kOnlyReads},
    {BPF_FUNC_ktime_get_coarse_ns, {"", Word}, Asks, None, kKeepsInputs | kOnlyReads},
    {BPF_FUNC_get_func_ip, {".", Word}, Asks, None},
    {BPF_FUNC_get_attach_cookie, {".", Word}, Asks, None, kReadsCookie},
    {BPF_FUNC_xdp_get_buff_len, {".", Word}, Asks, None, kOnlyReads},
    {BPF_FUNC_xdp_load_bytes, {".wos", Status}, Asks, None, kOnlyReads, Model::LoadsPacket},
    {BPF_FUNC_xdp_store_bytes, {".wus", Status}, Acts, None, 0, Model::StoresPacket},

    // These have no prototype. Nor may those get one that take callbacks, dynptrs or a list of pointers, and
    // trace_printk reads registers that its declaration does not name.
    {.id = BPF_FUNC_trace_printk, .marks = kKeepsInputs | kIsAlikeAtEachSite},
    {.id = BPF_FUNC_override_return, .marks = kOverridesReturn},
    {.id = BPF_FUNC_msg_pull_data, .marks = kChangesPacket},
    {.id = BPF_FUNC_lwt_push_encap, .marks = kChangesPacket},
    {.id = BPF_FUNC_lwt_seg6_store_bytes, .marks = kChangesPacket},
    {.id = BPF_FUNC_lwt_seg6_adjust_srh, .marks = kChangesPacket},
    {.id = BPF_FUNC_lwt_seg6_action, .marks = kChangesPacket},
    {.id = BPF_FUNC_get_local_storage, .marks = kUsesProgramStorage},
    {.id = BPF_FUNC_msg_push_data, .marks = kChangesPacket},
    {.id = BPF_FUNC_msg_pop_data, .marks = kChangesPacket},
    {.id = BPF_FUNC_get_task_stack, .marks = kReadsCallStack},
    {.id = BPF_FUNC_store_hdr_opt, .marks = kChangesPacket},
    {.id = BPF_FUNC_copy_from_user, .marks = kMaySleep},
    {.id = BPF_FUNC_ima_inode_hash, .marks = kMaySleep},
    {.id = BPF_FUNC_sys_bpf, .marks = kMaySleep},
    {.id = BPF_FUNC_btf_find_by_name_kind, .marks = kMaySleep},
    {.id = BPF_FUNC_sys_close, .marks = kMaySleep},
    {.id = BPF_FUNC_get_retval, .marks = kUsesHookError},
    {.id = BPF_FUNC_set_retval, .marks = kUsesHookError},
    {.id = BPF_FUNC_copy_from_user_task, .marks = kMaySleep},
    {.id = BPF_FUNC_ima_file_hash, .marks = kMaySleep},
});

constexpr std::int64_t kLastOfLinux = 211;
constexpr Helper kNotAHelper;
constexpr Helper kBeyondLinux{.marks = kMaySleep};

constexpr auto kById = [] {
  std::array<Helper, kLastOfLinux + 1> rows{};
  for (const Helper& row : kRows) rows.at(row.id) = row;
  return rows;
}();
static_assert(std::ranges::count(kById, 0, &Helper::id) + kRows.size() == kById.size(), "a helper has two rows");

const Helper& numbered(std::int64_t id) { return id >= 0 && id <= kLastOfLinux ? kById[id] : kBeyondLinux; }

}  // namespace helper_table

const Helper& helper_of(const Insn& insn) {
  const bool is_helper = insn.op == Op::Call && insn.callee == Callee::Helper && insn.ref == kNoRef;
  return is_helper ? helper_table::numbered(insn.imm) : helper_table::kNotAHelper;
}

const Prototype* prototype_of(const Insn& insn) {
  const Prototype& prototype = helper_of(insn).prototype;
  return prototype.is_known ? &prototype : nullptr;
}

std::string helper_name(std::int64_t id) {
#define BPFTRIM_HELPER_NAME(name) {BPF_FUNC_##name, "bpf_" #name}
  static const std::map<std::int64_t, const char*> names{__BPF_FUNC_MAPPER(BPFTRIM_HELPER_NAME)};
#undef BPFTRIM_HELPER_NAME
  const auto found = names.find(id);
  return found == names.end() ? "helper " + std::to_string(id) : found->second;
}

bool may_change_packet(const Insn& insn) {
  return insn.op == Op::Call && insn.callee == Callee::Helper &&
         helper_table::numbered(insn.imm).has(Helper::kChangesPacket);
}

bool calls_kernel_function(const Insn& insn, const Environment& environment) {
  if (insn.op != Op::Call || insn.callee == Callee::Helper) return false;
  return insn.ref == kNoRef || environment.reference(insn.ref).kind != RefKind::Function;
}

bool may_be_patched_by_site(const Insn& insn, const Environment& environment) {
  if (insn.op != Op::Call) return false;
  if (insn.callee != Callee::Helper) return calls_kernel_function(insn, environment);
  return prototype_of(insn) == nullptr && !helper_of(insn).has(Helper::kIsAlikeAtEachSite);
}

RegSet arguments_of(const Insn& call, const Environment& environment) {
  if (const Prototype* prototype = prototype_of(call)) return (reg_bit(prototype->last_register() + 1) - 1) & ~1U;
  const bool is_named = call.callee == Callee::Function && call.ref != kNoRef;
  return is_named ? environment.reference(call.ref).arguments : kArgumentRegs;
}

bool has_fixed_key_size(std::uint32_t map_type) {
  constexpr auto kOthers =
      std::to_array<std::uint32_t>({BPF_MAP_TYPE_ARRAY_OF_MAPS, BPF_MAP_TYPE_DEVMAP, BPF_MAP_TYPE_DEVMAP_HASH,
                                    BPF_MAP_TYPE_CPUMAP, BPF_MAP_TYPE_XSKMAP, BPF_MAP_TYPE_SOCKMAP});
  return is_plain_array(map_type) || std::ranges::count(kOthers, map_type) > 0;
}

bool has_plain_values(std::uint32_t map_type) {
  constexpr auto kOthers =
      std::to_array<std::uint32_t>({BPF_MAP_TYPE_HASH, BPF_MAP_TYPE_PERCPU_HASH, BPF_MAP_TYPE_LPM_TRIE});
  return is_plain_array(map_type) || evicts_entries(map_type) || std::ranges::count(kOthers, map_type) > 0;
}

bool is_plain_array(std::uint32_t map_type) {
  return map_type == BPF_MAP_TYPE_ARRAY || map_type == BPF_MAP_TYPE_PERCPU_ARRAY;
}

bool evicts_entries(std::uint32_t map_type) {
  return map_type == BPF_MAP_TYPE_LRU_HASH || map_type == BPF_MAP_TYPE_LRU_PERCPU_HASH;
}

}  // namespace bpftrim
