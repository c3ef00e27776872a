#include "driver/explain/kernel_history.h"

#include <fnmatch.h>

#include <algorithm>
#include <array>
#include <string>

#include "support/scanner.h"

namespace bpftrim {
namespace {

/// Helpers are numbered in the order in which they came. This has the first of each release.
constexpr auto kFirstHelpers = std::to_array<std::pair<int, KernelVersion>>({
    {111, {5, 5}},
    {116, {5, 6}},
    {119, {5, 7}},
    {125, {5, 8}},
    {136, {5, 9}},
    {142, {5, 10}},
    {156, {5, 11}},
    {163, {5, 12}},
    {164, {5, 13}},
    {166, {5, 14}},
    {169, {5, 15}},
    {176, {5, 16}},
    {180, {5, 17}},
    {186, {5, 18}},
    {194, {5, 19}},
    {204, {6, 0}},
    {208, {6, 1}},
    {210, {6, 2}},
});
constexpr int kLastHelper = 211;

/// Shell patterns for names. The newest come first, since a pattern further down may match their names too.
constexpr auto kKfuncs = std::to_array<std::pair<KernelVersion, std::string_view>>({
    {{6, 18}, "bpf_dynptr_from_skb_meta bpf_xdp_pull_data bpf_strcasecmp scx_bpf_cpu_curr scx_bpf_locked_rq"},
    {{6, 17},
     "bpf_arena_reserve_pages bpf_dynptr_memset bpf_cgroup_read_xattr bpf_strcmp bpf_strchr bpf_strnchr bpf_strchrnul "
     "bpf_strrchr bpf_strlen bpf_strspn bpf_strcspn bpf_strstr bpf_strnstr"},
    {{6, 16},
     "__bpf_trap bpf_iter_dmabuf_* bpf_probe_read_*_dynptr bpf_copy_from_user*_dynptr bpf_list_front bpf_list_back "
     "bpf_rbtree_root bpf_rbtree_left bpf_rbtree_right bpf_qdisc_* scx_bpf_select_cpu_and"},
    {{6, 15},
     "bpf_res_spin_* bpf_dynptr_copy bpf_cpumask_populate bpf_copy_from_user_task_str bpf_set_dentry_xattr "
     "bpf_remove_dentry_xattr scx_bpf_events scx_bpf_*_node scx_bpf_nr_node_ids"},
    {{6, 14}, "bpf_local_irq_* scx_bpf_now"},
    {{6, 13},
     "bpf_task_from_vpid bpf_send_signal_task bpf_get_kmem_cache bpf_iter_kmem_cache_* scx_bpf_dsq_insert "
     "scx_bpf_dsq_insert_vtime scx_bpf_dsq_move*"},
    {{6, 12},
     "bpf_copy_from_user_str bpf_get_task_exe_file bpf_put_file bpf_path_d_path bpf_get_dentry_xattr "
     "bpf_iter_scx_dsq_* scx_bpf_dispatch* scx_bpf_consume scx_bpf_select_cpu_dfl scx_bpf_create_dsq "
     "scx_bpf_destroy_dsq scx_bpf_kick_cpu scx_bpf_dsq_nr_queued scx_bpf_*_bstr scx_bpf_cpuperf_* scx_bpf_*mask "
     "scx_bpf_pick_*_cpu scx_bpf_task_cpu scx_bpf_task_running scx_bpf_task_cgroup scx_bpf_test_and_clear_cpu_idle "
     "scx_bpf_nr_cpu_ids"},
    {{6, 11}, "bpf_iter_bits_* bpf_xdp_flow_lookup"},
    {{6, 10}, "bpf_wq_init bpf_wq_start bpf_wq_set_callback_impl bpf_preempt_* bpf_crypto_* bpf_session_*"},
    {{6, 9}, "bpf_arena_alloc_pages bpf_arena_free_pages"},
    {{6, 8},
     "bpf_get_file_xattr bpf_cpumask_weight bpf_task_get_cgroup1 bpf_get_fsverity_digest bpf_xdp_metadata_rx_vlan_tag "
     "bpf_xdp_*xfrm_state*"},
    {{6, 7}, "bpf_percpu_obj_*_impl bpf_throw bpf_iter_task_* bpf_iter_css_* bpf_sock_addr_set_sun_path"},
    {{6, 6}, "bpf_map_sum_elem_count"},
    {{6, 5},
     "bpf_cpumask_first_and bpf_cpumask_any_*distribute bpf_task_under_cgroup bpf_dynptr_adjust bpf_dynptr_is_null "
     "bpf_dynptr_is_rdonly bpf_dynptr_size bpf_dynptr_clone bpf_sock_destroy"},
    {{6, 4},
     "bpf_refcount_acquire_impl bpf_list_push_*_impl bpf_rbtree_add_impl bpf_cgroup_from_id bpf_dynptr_slice* "
     "bpf_iter_num_* bpf_dynptr_from_skb bpf_dynptr_from_xdp bpf_skb_?et_fou_encap"},
    {{6, 3},
     "bpf_cpumask_* bpf_rbtree_remove bpf_rbtree_first bpf_xdp_metadata_rx_timestamp bpf_xdp_metadata_rx_hash "
     "hid_bpf_get_data"},
    {{6, 2},
     "bpf_obj_*_impl bpf_list_pop_* bpf_task_acquire bpf_task_release bpf_task_from_pid bpf_cgroup_acquire "
     "bpf_cgroup_release bpf_cgroup_ancestor bpf_cast_to_kern_ctx bpf_rdonly_cast bpf_rcu_read_* "
     "bpf_skb_?et_xfrm_info"},
    {{6, 1}, "cgroup_rstat_* bpf_lookup_*_key bpf_key_put bpf_verify_pkcs7_signature crash_kexec bpf_ct_set_nat_info"},
    {{6, 0}, "bpf_*_ct_alloc bpf_ct_insert_entry bpf_ct_*_timeout bpf_ct_*_status"},
    {{5, 18}, "bpf_*_ct_lookup bpf_ct_release"},
    {{5, 13}, "tcp_reno_* tcp_slow_start tcp_cong_avoid_ai"},
});

constexpr auto kLateProgramTypes = std::to_array<std::pair<std::string_view, KernelVersion>>({
    {"tracing", {5, 5}},
    {"struct_ops", {5, 6}},
    {"ext", {5, 6}},
    {"lsm", {5, 7}},
    {"sk_lookup", {5, 9}},
    {"syscall", {5, 14}},
    {"netfilter", {6, 4}},
});

constexpr std::string_view kUseHashMap = "A hash map can take its place.";
constexpr KernelFeature kArenas{"arenas", {6, 9}, "An array can take its place."};
constexpr KernelFeature kCgroupStorage{"cgroup-local storage", {6, 2}, kUseHashMap};
constexpr auto kLateMapTypes = std::to_array<std::pair<std::string_view, KernelFeature>>({
    {"ringbuf", {"ring buffers", {5, 8}, "A perf event array can take its place."}},
    {"inode_storage", {"inode storage", {5, 10}, kUseHashMap}},
    {"task_storage", {"task storage", {5, 11}, kUseHashMap}},
    {"bloom_filter", {"Bloom filters", {5, 16}, kUseHashMap}},
    {"user_ringbuf", {"user ring buffers", {6, 1}, "A queue can take its place."}},
    {"cgrp_storage", kCgroupStorage},
    {"type 32", kCgroupStorage},
    {"arena", kArenas},
    {"type 33", kArenas},
});

constexpr auto kFieldHistories = std::to_array<std::pair<std::string_view, std::string_view>>({
    {"task_struct.state", "Linux 5.14 renamed it to `__state`."},
    {"task_struct.__state", "The first kernel that has it is Linux 5.14. Before, it is `state`."},
    {"task_struct.cpu", "Linux 5.16 moved it to `thread_info.cpu`."},
    {"thread_info.cpu", "On x86-64, the first kernel that has it is Linux 5.16. Before, it is `task_struct.cpu`."},
    {"request.rq_disk", "Linux 5.17 removed it in favor of `q->disk`."},
    {"bio.bi_disk", "Linux 5.12 replaced it by `bi_bdev->bd_disk`."},
    {"mm_struct.mmap", "Linux 6.1 replaced the list by the maple tree `mm_mt`."},
    {"vm_area_struct.vm_next", "Linux 6.1 replaced the list by the maple tree `mm_struct.mm_mt`."},
    {"mm_struct.mm_mt", "The first kernel that has it is Linux 6.1."},
    {"iov_iter.iov", "Linux 6.4 renamed it to `__iov`."},
    {"iov_iter.__iov", "The first kernel that has it is Linux 6.4. Before, it is `iov`."},
    {"inode.i_ctime", "Linux 6.6 renamed it to `__i_ctime`, and 6.11 split it into `i_ctime_sec` and `i_ctime_nsec`."},
});

template <class Value, std::size_t Size>
std::optional<Value> entry_named(const std::array<std::pair<std::string_view, Value>, Size>& table,
                                 std::string_view name) {
  const auto found = std::ranges::find(table, name, &std::pair<std::string_view, Value>::first);
  return found == table.end() ? std::nullopt : std::optional(found->second);
}

}  // namespace

std::optional<KernelVersion> first_kernel_with_helper(std::int64_t id) {
  const auto next = std::ranges::find_if(kFirstHelpers, [&](const auto& row) { return row.first > id; });
  if (next == kFirstHelpers.begin() || id > kLastHelper) return std::nullopt;
  return std::prev(next)->second;
}

std::optional<KernelVersion> first_kernel_with_kfunc(std::string_view name) {
  const std::string plain(name.substr(0, name.find("___")));
  const auto matches = [&](std::string_view pattern) {
    return fnmatch(std::string(pattern).c_str(), plain.c_str(), 0) == 0;
  };
  for (const auto& [version, patterns] : kKfuncs) {
    if (std::ranges::any_of(split(patterns, ' '), matches)) return version;
  }
  return std::nullopt;
}

std::optional<KernelVersion> first_kernel_with_program_type(std::string_view name) {
  return entry_named(kLateProgramTypes, name);
}

std::optional<KernelFeature> feature_of_map_type(std::string_view name) { return entry_named(kLateMapTypes, name); }

std::optional<KernelFeature> feature_of(const Insn& insn, const Reference* reference) {
  if (insn.op == Op::MayGoto)
    return KernelFeature{
        "`may_goto`", {6, 9}, "Give the loop a constant bound in place of `can_loop` or `cond_break`."};
  if (insn.op == Op::Cast) return kArenas;
  if (isa_level(insn) == 4) return KernelFeature{"instructions of -mcpu=v4", {6, 6}, "Compile with -mcpu=v3."};
  if (insn.op == Op::Atomic && insn.imm != atomic_op::kAdd)
    return KernelFeature{"atomic operations but a plain addition",
                         {5, 12},
                         "Use only `__sync_fetch_and_add`, ignore its result, and compile with -mcpu=v2."};
  if (reference == nullptr) return std::nullopt;
  if (insn.op == Op::LoadImm && reference->kind == RefKind::Function)
    return KernelFeature{"callbacks", {5, 13}, "Call the function from a loop with a constant bound."};
  if (insn.op == Op::Call && reference->kind == RefKind::Extern)
    return KernelFeature{"kfuncs", {5, 13}, "Use helpers in their place."};
  return std::nullopt;
}

std::string_view history_of_field(std::string_view field) { return entry_named(kFieldHistories, field).value_or(""); }

}  // namespace bpftrim
