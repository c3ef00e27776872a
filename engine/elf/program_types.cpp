// libbpf has such a table too, but it varies with the version, and refuses the bare prefixes, such as "xdp_fwd" and
// "socket1", that every loader took before libbpf 1.0. This one says what to try on a kernel, and may guess. What a
// proof may assume of a name is kept apart from it, in `hook_of_section`.

#include "elf/program_types.h"

#include <linux/bpf.h>

#include <algorithm>
#include <array>
#include <string>

#include "elf/file/byte_access.h"
#include "elf/file/libbpf.h"
#include "elf/file/section_names.h"

namespace bpftrim {
namespace {

// Numbers that are newer than the oldest headers that this builds with.
constexpr std::uint32_t kNetfilterProgram = 32;
constexpr std::uint32_t kNetfilter = 45, kUprobeMulti = 48, kUnixConnect = 49, kUnixSendmsg = 50, kUnixRecvmsg = 51,
                        kUnixGetpeername = 52, kUnixGetsockname = 53, kKprobeSession = 56, kUprobeSession = 57,
                        kFsession = 58;

constexpr ProgramType kXdp{BPF_PROG_TYPE_XDP, BPF_XDP};
constexpr ProgramType kClassifier{BPF_PROG_TYPE_SCHED_CLS};
constexpr ProgramType kSocket{BPF_PROG_TYPE_SOCKET_FILTER};
constexpr ProgramType kKprobe{BPF_PROG_TYPE_KPROBE};
constexpr ProgramType kTracepoint{BPF_PROG_TYPE_TRACEPOINT};
constexpr ProgramType kRawTracepoint{BPF_PROG_TYPE_RAW_TRACEPOINT};
constexpr ProgramType kSockOps{BPF_PROG_TYPE_SOCK_OPS, BPF_CGROUP_SOCK_OPS};
constexpr ProgramType kCgroupSkb{BPF_PROG_TYPE_CGROUP_SKB};
constexpr ProgramType address_hook(std::uint32_t hook) { return {BPF_PROG_TYPE_CGROUP_SOCK_ADDR, hook}; }
constexpr ProgramType socket_hook(std::uint32_t hook) { return {BPF_PROG_TYPE_CGROUP_SOCK, hook}; }
constexpr ProgramType tracing(std::uint32_t kind) { return {BPF_PROG_TYPE_TRACING, kind}; }

struct Convention {
  /// The start of the section's name, without the modifiers ".s" and ".frags". The longest that matches wins. One that
  /// ends in a slash also matches without it.
  std::string_view prefix;
  ProgramType type;
  /// The struct that such a program takes. Only the rows that are worth trying for an unknown name have it.
  std::string_view context;
};

constexpr auto kConventions = std::to_array<Convention>({
    {"xdp", kXdp, "xdp_md"},
    {"xdp/devmap", {BPF_PROG_TYPE_XDP, BPF_XDP_DEVMAP}, "xdp_md"},
    {"xdp_devmap", {BPF_PROG_TYPE_XDP, BPF_XDP_DEVMAP}},
    {"xdp/cpumap", {BPF_PROG_TYPE_XDP, BPF_XDP_CPUMAP}},
    {"tc/", kClassifier, "__sk_buff"},
    {"tcx/", kClassifier},
    {"netkit/", kClassifier},
    {"classifier", kClassifier},
    {"action", {BPF_PROG_TYPE_SCHED_ACT}},
    {"socket", kSocket, "__sk_buff"},
    {"cgroup/skb", kCgroupSkb, "__sk_buff"},
    {"cgroup_skb", kCgroupSkb},
    {"cgroup_skb/egress", {BPF_PROG_TYPE_CGROUP_SKB, BPF_CGROUP_INET_EGRESS}},
    {"sk_skb", {BPF_PROG_TYPE_SK_SKB}, "__sk_buff"},
    {"lwt_in", {BPF_PROG_TYPE_LWT_IN}},
    {"lwt_out", {BPF_PROG_TYPE_LWT_OUT}},
    {"lwt_xmit", {BPF_PROG_TYPE_LWT_XMIT}, "__sk_buff"},
    {"lwt_seg6local", {BPF_PROG_TYPE_LWT_SEG6LOCAL}},
    {"flow_dissector", {BPF_PROG_TYPE_FLOW_DISSECTOR, BPF_FLOW_DISSECTOR}},
    {"netfilter", {kNetfilterProgram, kNetfilter}, "bpf_nf_ctx"},
    {"sockops", kSockOps, "bpf_sock_ops"},
    {"sk_msg", {BPF_PROG_TYPE_SK_MSG, BPF_SK_MSG_VERDICT}, "sk_msg_md"},
    {"sk_lookup", {BPF_PROG_TYPE_SK_LOOKUP, BPF_SK_LOOKUP}, "bpf_sk_lookup"},
    {"sk_reuseport", {BPF_PROG_TYPE_SK_REUSEPORT, BPF_SK_REUSEPORT_SELECT}, "sk_reuseport_md"},
    {"sk_reuseport/migrate", {BPF_PROG_TYPE_SK_REUSEPORT, BPF_SK_REUSEPORT_SELECT_OR_MIGRATE}},
    {"cgroup/sock", socket_hook(BPF_CGROUP_INET_SOCK_CREATE), "bpf_sock"},
    {"cgroup/sock_create", socket_hook(BPF_CGROUP_INET_SOCK_CREATE)},
    {"cgroup/sock_release", socket_hook(BPF_CGROUP_INET_SOCK_RELEASE)},
    {"cgroup/post_bind4", socket_hook(BPF_CGROUP_INET4_POST_BIND), "bpf_sock"},
    {"cgroup/post_bind6", socket_hook(BPF_CGROUP_INET6_POST_BIND), "bpf_sock"},
    {"cgroup/bind4", address_hook(BPF_CGROUP_INET4_BIND)},
    {"cgroup/bind6", address_hook(BPF_CGROUP_INET6_BIND)},
    {"cgroup/connect4", address_hook(BPF_CGROUP_INET4_CONNECT), "bpf_sock_addr"},
    {"cgroup/connect6", address_hook(BPF_CGROUP_INET6_CONNECT), "bpf_sock_addr"},
    {"cgroup/connect_unix", address_hook(kUnixConnect)},
    {"cgroup/sendmsg4", address_hook(BPF_CGROUP_UDP4_SENDMSG)},
    {"cgroup/sendmsg6", address_hook(BPF_CGROUP_UDP6_SENDMSG)},
    {"cgroup/sendmsg_unix", address_hook(kUnixSendmsg)},
    {"cgroup/recvmsg4", address_hook(BPF_CGROUP_UDP4_RECVMSG)},
    {"cgroup/recvmsg6", address_hook(BPF_CGROUP_UDP6_RECVMSG)},
    {"cgroup/recvmsg_unix", address_hook(kUnixRecvmsg)},
    {"cgroup/getpeername4", address_hook(BPF_CGROUP_INET4_GETPEERNAME)},
    {"cgroup/getpeername6", address_hook(BPF_CGROUP_INET6_GETPEERNAME)},
    {"cgroup/getpeername_unix", address_hook(kUnixGetpeername)},
    {"cgroup/getsockname4", address_hook(BPF_CGROUP_INET4_GETSOCKNAME)},
    {"cgroup/getsockname6", address_hook(BPF_CGROUP_INET6_GETSOCKNAME)},
    {"cgroup/getsockname_unix", address_hook(kUnixGetsockname)},
    {"cgroup/getsockopt", {BPF_PROG_TYPE_CGROUP_SOCKOPT, BPF_CGROUP_GETSOCKOPT}, "bpf_sockopt"},
    {"cgroup/setsockopt", {BPF_PROG_TYPE_CGROUP_SOCKOPT, BPF_CGROUP_SETSOCKOPT}, "bpf_sockopt"},
    {"cgroup/sysctl", {BPF_PROG_TYPE_CGROUP_SYSCTL, BPF_CGROUP_SYSCTL}, "bpf_sysctl"},
    {"cgroup/dev", {BPF_PROG_TYPE_CGROUP_DEVICE, BPF_CGROUP_DEVICE}, "bpf_cgroup_dev_ctx"},
    {"kprobe", kKprobe, "pt_regs"},
    {"kretprobe", kKprobe},
    {"uprobe", kKprobe},
    {"uretprobe", kKprobe},
    {"ksyscall", kKprobe},
    {"kretsyscall", kKprobe},
    {"usdt", kKprobe},
    {"kprobe.multi", {BPF_PROG_TYPE_KPROBE, BPF_TRACE_KPROBE_MULTI}},
    {"kretprobe.multi", {BPF_PROG_TYPE_KPROBE, BPF_TRACE_KPROBE_MULTI}},
    {"kprobe.session", {BPF_PROG_TYPE_KPROBE, kKprobeSession}},
    {"uprobe.multi", {BPF_PROG_TYPE_KPROBE, kUprobeMulti}},
    {"uretprobe.multi", {BPF_PROG_TYPE_KPROBE, kUprobeMulti}},
    {"uprobe.session", {BPF_PROG_TYPE_KPROBE, kUprobeSession}},
    {"tracepoint", kTracepoint},
    {"tp/", kTracepoint},
    {"raw_tracepoint", kRawTracepoint, "bpf_raw_tracepoint_args"},
    {"raw_tp", kRawTracepoint},
    {"raw_tracepoint.w", {BPF_PROG_TYPE_RAW_TRACEPOINT_WRITABLE}},
    {"raw_tp.w", {BPF_PROG_TYPE_RAW_TRACEPOINT_WRITABLE}},
    {"perf_event", {BPF_PROG_TYPE_PERF_EVENT}, "bpf_perf_event_data"},
    {"lirc_mode2", {BPF_PROG_TYPE_LIRC_MODE2, BPF_LIRC_MODE2}},
    {"syscall/", {BPF_PROG_TYPE_SYSCALL, 0, BPF_F_SLEEPABLE}},
    {"tp_btf/", tracing(BPF_TRACE_RAW_TP)},
    {"fentry/", tracing(BPF_TRACE_FENTRY)},
    {"fexit/", tracing(BPF_TRACE_FEXIT)},
    {"fsession/", tracing(kFsession)},
    {"fmod_ret/", tracing(BPF_MODIFY_RETURN)},
    {"iter/", tracing(BPF_TRACE_ITER)},
    {"lsm/", {BPF_PROG_TYPE_LSM, BPF_LSM_MAC}},
    {"lsm_cgroup/", {BPF_PROG_TYPE_LSM, BPF_LSM_CGROUP}},
    {"freplace/", {BPF_PROG_TYPE_EXT}},
    {"struct_ops", {BPF_PROG_TYPE_STRUCT_OPS}},
});

bool remove_suffix(std::string& text, std::string_view suffix) {
  if (!text.ends_with(suffix)) return false;
  text.resize(text.size() - suffix.size());
  return true;
}

/// With `whole_words`, a bare prefix is not enough, so that a user's misspelling is not taken for a type.
std::optional<ProgramType> type_by_name(std::string_view section, bool whole_words = false) {
  if (section.starts_with('?')) section.remove_prefix(1);  // libbpf's mark for "load only if asked".
  std::string family(section.substr(0, section.find('/')));
  const std::string rest(section.substr(family.size()));
  std::uint32_t flags = 0;
  if (remove_suffix(family, ".s")) flags |= BPF_F_SLEEPABLE;
  if (remove_suffix(family, ".frags")) flags |= BPF_F_XDP_HAS_FRAGS;
  const std::string path = family + rest + '/';

  const Convention* best = nullptr;
  for (const Convention& convention : kConventions) {
    const std::string_view prefix = convention.prefix;
    if (!path.starts_with(prefix) || (whole_words && !prefix.ends_with('/') && path[prefix.size()] != '/')) continue;
    if (best == nullptr || prefix.size() > best->prefix.size()) best = &convention;
  }
  if (best == nullptr) return std::nullopt;
  return ProgramType{best->type.type, best->type.attach_type, best->type.flags | flags};
}

/// For each argument that BTF tells of, the name of the struct that it points to, or nothing.
std::vector<std::string> pointees_of(const Object& object, std::size_t function) {
  const std::vector<ExtRecord> records = object.ext_records(BtfExt::kFunctions, function);
  if (records.empty()) return {};
  const Btf& btf = object.btf();
  std::vector<std::string> names;
  for (const BtfMember& parameter : btf.type(btf.type(records.front().words[BtfExt::kFunctionType]).target).members) {
    const BtfType& argument = btf.resolve(parameter.type);
    names.push_back(argument.kind == BtfKind::Pointer ? btf.resolve(argument.target).name : "");
  }
  return names;
}

bool is_context(const std::string& name) {
  return !name.empty() && std::ranges::count(kConventions, name, &Convention::context) > 0;
}

std::vector<ProgramType> guess_types(const std::string& context) {
  std::vector<ProgramType> types;
  for (const Convention& convention : kConventions) {
    if (!context.empty() && convention.context == context) types.push_back(convention.type);
  }
  if (!types.empty()) return types;
  // Those whose context can be read at any offset go last, since they would take the others' simpler programs.
  return {kClassifier, kXdp, kSocket, kCgroupSkb, kSockOps, kKprobe, kTracepoint, kRawTracepoint};
}

/// A function that is replaced may take the context at any place.
ProgramSpec as_extension(const Object& object, std::size_t function, ProgramSpec program) {
  if (object.ext_records(BtfExt::kFunctions, function).empty())
    return {.obstacle = "it replaces a function whose prototype only its application knows, since it has no BTF"};
  const std::vector<std::string> pointees = pointees_of(object, function);
  if (const auto context = std::ranges::find_if(pointees, is_context); context != pointees.end())
    program.context = *context;
  program.extended_types = guess_types(program.context);
  return program;
}

/// A pointer to a program is zero until it is relocated.
std::vector<std::string> members_with_data(const Btf& btf, const BtfType& operations, ByteView content) {
  std::vector<std::string> names;
  for (const BtfMember& member : operations.members) {
    const std::uint64_t offset = member.value / 8;
    const std::uint64_t size = btf.size_of(member.type).value_or(0);
    if (btf.resolve(member.type).kind != BtfKind::Pointer && lies_within(offset, size, content.size()) &&
        std::ranges::any_of(content.subspan(offset, size), [](std::uint8_t byte) { return byte != 0; }))
      names.push_back(member.name);
  }
  return names;
}

/// Finds the variable, and its member, that is initialized with the program.
ProgramSpec with_struct_ops_member(const Object& object, std::size_t function, ProgramSpec program) {
  for (std::size_t index = 0; index < object.image().sections.size(); ++index) {
    const ElfSection& section = object.image().sections[index];
    if (!is_initializer_section(section.name) || is_map_section(section.name)) continue;
    for (const ElfRelocation& relocation : section.relocations) {
      const std::size_t code = object.image().symbols[relocation.symbol].section;
      if (object.function_starting_at(code, object.image().pointee(section, relocation)) != function) continue;
      for (const ElfSymbol& symbol : object.image().symbols) {
        if (symbol.section != index || relocation.offset - symbol.value >= symbol.size) continue;
        const BtfType* variable = object.btf().declared_in(section.name, symbol.name);
        if (variable == nullptr) continue;
        const BtfType& operations = object.btf().resolve(variable->target);
        for (const BtfMember& member : operations.members) {
          constexpr std::uint64_t kBitOffsetMask = 0xffffff;
          if ((member.value & kBitOffsetMask) != (relocation.offset - symbol.value) * 8) continue;
          program.target = without_flavor(operations.name);
          program.variable = symbol.name;
          if (lies_within(symbol.value, symbol.size, section.data.size()))
            program.data_members =
                members_with_data(object.btf(), operations, ByteView(section.data).subspan(symbol.value, symbol.size));
          program.member = member.name;
          return program;
        }
      }
    }
  }
  return {.obstacle = "no struct_ops variable names it, so only its application knows what it implements"};
}

}  // namespace

bool is_known_section(std::string_view section) { return type_by_name(section).has_value(); }

std::string without_flavor(const std::string& name) {
  // As in libbpf, the last three underscores that stand between other characters start it.
  for (std::size_t at = name.size(); at-- > 1;) {
    if (name[at - 1] != '_' && at + 3 < name.size() && name.compare(at, 3, "___") == 0 && name[at + 3] != '_')
      return name.substr(0, at);
  }
  return name;
}

std::vector<ProgramType> types_named(const std::string& name) {
  if (const auto type = type_by_name(name, true)) return {*type};
  std::vector<ProgramType> types;
  for (const Convention& convention : kConventions) {
    const bool is_new = std::ranges::count(types, convention.type) == 0;
    if (is_new && program_type_name(convention.type.type) == name) types.push_back(convention.type);
  }
  return types;
}

ProgramSpec describe_program(const Object& object, std::size_t function, const std::vector<TypeOverride>& overrides) {
  std::string section = object.function(function).section;
  ProgramSpec program;
  if (const auto own = type_by_name(section)) program.types = {*own};
  const auto choice = std::ranges::find_if(
      overrides, [&](const TypeOverride& each) { return matches_pattern(object.function(function), each.pattern); });
  // To name the type that the section implies changes nothing: the section also knows the hook and the target.
  if (choice != overrides.end() &&
      (program.types.empty() || program_type_name(program.types[0].type) != choice->type)) {
    program.types = types_named(choice->type);
    section = choice->type;
  }
  if (program.types.empty()) {
    const std::vector<std::string> pointees = pointees_of(object, function);
    return {.types = guess_types(pointees.empty() ? "" : pointees.front())};
  }

  const std::uint32_t type = program.types.front().type;
  const std::size_t slash = section.find('/');
  const std::string target = slash == std::string::npos ? "" : section.substr(slash + 1);
  if (type == BPF_PROG_TYPE_EXT) {
    program.target = target;
    return as_extension(object, function, program);
  }
  if (type == BPF_PROG_TYPE_TRACING || type == BPF_PROG_TYPE_LSM) {
    if (target.empty())
      return {.obstacle = "its section names no target, so only its application knows what it is for"};
    program.target = target;
  }
  return type == BPF_PROG_TYPE_STRUCT_OPS ? with_struct_ops_member(object, function, program) : program;
}

}  // namespace bpftrim
