#include <algorithm>

#include "passes/fuse/members.h"
#include "support/scanner.h"

namespace bpftrim {

bool is_void_lsm_hook(std::string_view name) {
  // From Linux 5.10 to 7.3. A test compares this with the BTF of the kernel that it runs on.
  constexpr std::string_view kHooks =
      "audit_rule_free backing_file_free bdev_free_security bpf_map_free bpf_map_free_security bpf_prog_free "
      "bpf_prog_free_security bpf_token_free bprm_committed_creds bprm_committing_creds cred_free cred_getlsmprop "
      "cred_getsecid cred_transfer current_getlsmprop_subj current_getsecid_subj d_instantiate file_free_security "
      "file_release file_set_fowner inet_conn_established inet_csk_clone initramfs_populated inode_free_security "
      "inode_free_security_rcu inode_getlsmprop inode_getsecid inode_invalidate_secctx inode_post_create_tmpfile "
      "inode_post_remove_acl inode_post_removexattr inode_post_set_acl inode_post_setattr inode_post_setxattr "
      "ipc_getlsmprop ipc_getsecid key_free key_post_create_or_update msg_msg_free_security msg_queue_free_security "
      "path_post_mknod perf_event_free release_secctx req_classify_flow sb_delete sb_free_mnt_opts sb_free_security "
      "sctp_sk_clone secmark_refcount_dec secmark_refcount_inc sem_free_security shm_free_security sk_clone_security "
      "sk_free_security sk_getsecid sock_graft task_free task_getlsmprop_obj task_getsecid task_getsecid_obj "
      "task_getsecid_subj task_to_inode tun_dev_free_security xfrm_policy_free_security xfrm_state_free_security";
  return std::ranges::count(split(kHooks, ' '), name) > 0;
}

}  // namespace bpftrim
