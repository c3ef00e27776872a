#include "proof/splice/members.h"

#include <fmt/format.h>
#include <linux/bpf.h>

#include <algorithm>
#include <array>

#include "elf/program_types.h"
#include "proof/splice/spelling.h"
#include "proof/splice/tail_graph.h"
#include "support/error.h"
#include "support/scanner.h"

namespace bpftrim {
namespace {

constexpr std::uint32_t kDefaultPriority = 50;
constexpr auto kXdpActions =
    std::to_array<std::string_view>({"XDP_ABORTED", "XDP_DROP", "XDP_PASS", "XDP_TX", "XDP_REDIRECT"});

bool is_for_hook(const ProgramType& type, ChainHook hook) {
  switch (type.type) {
    case BPF_PROG_TYPE_XDP: return hook == ChainHook::Xdp;
    case BPF_PROG_TYPE_SCHED_CLS: return hook == ChainHook::Tc || hook == ChainHook::Tcx;
    case BPF_PROG_TYPE_CGROUP_SKB:
    case BPF_PROG_TYPE_CGROUP_SOCK:
    case BPF_PROG_TYPE_CGROUP_SOCK_ADDR:
    case BPF_PROG_TYPE_CGROUP_SOCKOPT:
    case BPF_PROG_TYPE_CGROUP_SYSCTL:
    case BPF_PROG_TYPE_CGROUP_DEVICE:
    case BPF_PROG_TYPE_SOCK_OPS: return hook == ChainHook::Cgroup;
    case BPF_PROG_TYPE_TRACEPOINT:
    case BPF_PROG_TYPE_RAW_TRACEPOINT: return hook == ChainHook::Tracepoint;
    case BPF_PROG_TYPE_TRACING: return hook == ChainHook::Tracepoint && type.attach_type == BPF_TRACE_RAW_TP;
    case BPF_PROG_TYPE_LSM:
      return (hook == ChainHook::Lsm || hook == ChainHook::LsmVoid) && type.attach_type == BPF_LSM_MAC;
    default: return false;
  }
}

/// What a section's name says of where its program is attached, beyond the type. Empty if it says nothing.
std::string target_of(const Function& program, ChainHook hook) {
  const std::string target =
      program.section.substr(std::min(program.section.find('/'), program.section.size() - 1) + 1);
  if (hook == ChainHook::Tc || hook == ChainHook::Tcx) return target == "ingress" || target == "egress" ? target : "";
  return hook == ChainHook::Xdp || hook == ChainHook::Cgroup ? "" : target;
}

class MemberReader {
 public:
  MemberReader(const NamedObject& input, const Fusion& fusion) : object_(input.object), fusion_(fusion) {}

  [[nodiscard]] std::vector<ProgramType> types_of(std::size_t program) const {
    std::vector<ProgramType> types = describe_program(object_, program).types;
    std::erase_if(types, [&](const ProgramType& type) { return !is_for_hook(type, fusion_.hook); });
    return types;
  }

  /// The one that is left when those of other hooks, and then those in slots, are passed over.
  [[nodiscard]] std::size_t only_program() const {
    std::vector<std::size_t> programs;
    for (std::size_t index = 0; index < object_.functions().size(); ++index) {
      if (object_.function(index).is_program) programs.push_back(index);
    }
    const auto pass_over = [&](auto test) {
      if (!std::ranges::all_of(programs, test)) std::erase_if(programs, test);
    };
    pass_over([&](std::size_t program) { return types_of(program).empty(); });
    const TailGraph graph(object_, declared_arrays(object_));
    pass_over([&](std::size_t program) {
      return graph.is_in_a_slot(program) ||
             std::ranges::count(fusion_.slots, object_.function(program).name, &FilledSlot::program) > 0;
    });
    if (programs.size() == 1) return programs.front();
    if (programs.empty()) throw InputError("has no program");
    std::vector<std::string> names;
    for (const std::size_t program : programs) names.push_back(object_.function(program).name);
    throw InputError(fmt::format("has several programs; add :PROGRAM to name one of {}", fmt::join(names, ", ")));
  }

  void read_run_config(ChainProgram& member) const {
    member.priority = kDefaultPriority;
    member.chain_actions = 1U << XDP_PASS;
    const BtfType* variable = object_.btf().declared_in(".xdp_run_config", '_' + member.name);
    if (variable == nullptr) return;
    const Btf& btf = object_.btf();
    for (const BtfMember& field : btf.resolve(variable->target).members) {
      const BtfType& pointer = btf.resolve(field.type);
      const auto* action = std::ranges::find(kXdpActions, field.name);
      if (pointer.kind != BtfKind::Pointer || (field.name != "priority" && action == kXdpActions.end()))
        throw InputError(
            fmt::format("libxdp would refuse the field {} in the run configuration of {}", field.name, member.name));
      const std::uint32_t value = btf.resolve(pointer.target).length;
      if (action == kXdpActions.end()) {
        member.priority = value;
      } else {
        const std::uint32_t bit = 1U << (action - kXdpActions.begin());
        member.chain_actions = value != 0 ? member.chain_actions | bit : member.chain_actions & ~bit;
      }
    }
  }

 private:
  Object object_;
  const Fusion& fusion_;
};

/// Where all members so far can be attached.
struct CommonPlace {
  std::vector<ProgramType> types;
  std::string target;
  std::string first;

  void narrow(std::vector<ProgramType> own, const std::string& own_target, const std::string& label) {
    // The dispatcher passes fragments on only if every member takes them.
    for (ProgramType& type : own) type.flags &= ~BPF_F_XDP_HAS_FRAGS;
    if (!first.empty())
      std::erase_if(own, [&](const ProgramType& type) { return std::ranges::count(types, type) == 0; });
    if (own.empty() || (!target.empty() && !own_target.empty() && target != own_target))
      throw InputError(fmt::format("{} is not of the same type, or not for the same place, as {}", label, first));
    types = std::move(own);
    if (first.empty() || (target.empty() && !own_target.empty())) first = label;
    if (target.empty()) target = own_target;
  }
};

void sort_members(ChainPrograms& chain, const Fusion& fusion) {
  std::vector<ChainProgram>& members = chain.members;
  if (fusion.as_attached && chain.rule.hook >= ChainHook::Lsm) std::ranges::reverse(members);
  if (fusion.hook != ChainHook::Xdp) return;
  const auto libxdp_order = [](const ChainProgram& member) { return std::tie(member.priority, member.name); };
  if (!std::ranges::is_sorted(members, {}, &ChainProgram::priority))
    chain.notes.emplace_back("The members are sorted by the priorities of their XDP_RUN_CONFIG.");
  std::ranges::stable_sort(members, {}, &ChainProgram::priority);
  if (fusion.as_attached) {
    std::ranges::stable_sort(members, {}, libxdp_order);
    const auto twin = std::ranges::adjacent_find(members, {}, libxdp_order);
    if (twin != members.end()) {
      throw InputError(fmt::format(
          "two members are named {} and have one priority, so libxdp orders them by what the kernel makes of them; "
          "list them in the order to run, without --as-attached",
          twin->name));
    }
  } else if (!std::ranges::is_sorted(members, {}, libxdp_order)) {
    chain.notes.emplace_back("libxdp would run members of one priority by name, not as listed; see --as-attached.");
  }
}

}  // namespace

ChainPrograms chain_programs(const std::vector<NamedObject>& inputs, const Fusion& fusion) {
  if (fusion.members.size() < (fusion.live ? 1 : 2)) throw InputError("a chain needs at least two programs");
  ChainPrograms chain{.rule = {.hook = fusion.hook}};
  CommonPlace place;
  bool is_type_named = false;
  bool is_for_ingress = false;
  for (const ChainMember& wanted : fusion.members) {
    const NamedObject& input = inputs.at(wanted.input);
    with_subject(input.name, [&] {
      const MemberReader reader(input, fusion);
      const std::size_t index =
          wanted.program.empty() ? reader.only_program() : program_named(input.object, wanted.program);
      const Function& program = input.object.functions()[index];
      const std::string label = fmt::format("{} (section {})", program.name, program.section);
      const std::vector<ProgramType> types = reader.types_of(index);
      if (types.empty())
        throw InputError(fmt::format("{} is not a program for the hook {}", label, name_of(fusion.hook)));
      place.narrow(types, target_of(program, fusion.hook), label);
      is_type_named |= !types_named(program.section).empty();
      is_for_ingress |= program.section.ends_with("cgroup_skb/ingress");
      chain.members.push_back({.input = wanted.input,
                               .file = input.name,
                               .name = program.name,
                               .takes_fragments = (types.front().flags & BPF_F_XDP_HAS_FRAGS) != 0});
      if (fusion.hook == ChainHook::Xdp) reader.read_run_config(chain.members.back());
    });
  }
  const std::uint32_t attach_type = place.types.front().attach_type;
  chain.may_be_for_packets = std::ranges::count(place.types, BPF_PROG_TYPE_CGROUP_SKB, &ProgramType::type) > 0;
  // Where no section says which hook it is, the application may choose one with a flag.
  chain.rule.has_flag = fusion.hook == ChainHook::Cgroup &&
                        (!is_type_named || (chain.may_be_for_packets && !is_for_ingress) ||
                         attach_type == BPF_CGROUP_INET4_BIND || attach_type == BPF_CGROUP_INET6_BIND);
  if (fusion.hook == ChainHook::Lsm && is_void_lsm_hook(place.target)) chain.rule.hook = ChainHook::LsmVoid;
  sort_members(chain, fusion);
  return chain;
}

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
