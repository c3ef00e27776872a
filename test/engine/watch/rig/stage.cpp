#include "watch/rig/stage.h"

#include <linux/if_link.h>
#include <linux/rtnetlink.h>
#include <net/if.h>
#include <sys/ioctl.h>
#include <sys/mount.h>

#include <fstream>
#include <future>

#include "driver/watch/live/calls.h"

namespace bpftrim {
namespace {

/// The kernel numbers the ends itself.
void make_veth_pair() {
  struct {
    nlmsghdr head{sizeof head + sizeof link + 16, RTM_NEWLINK, NLM_F_REQUEST | NLM_F_CREATE};
    ifinfomsg link{};
    nlattr info{16, IFLA_LINKINFO};
    nlattr kind{9, IFLA_INFO_KIND};
    char name[8] = "veth";
  } request;
  const Descriptor socket(::socket(AF_NETLINK, SOCK_RAW, NETLINK_ROUTE));
  succeeded(or_errno(::send(socket.get(), &request, sizeof request, 0)), "ask for a veth pair");
  for (const char* end : {kNearEnd, kFarEnd}) {
    ifreq flags{};
    std::strcpy(flags.ifr_name, end);
    flags.ifr_flags = IFF_UP;
    succeeded(or_errno(::ioctl(socket.get(), SIOCSIFFLAGS, &flags)), "make a veth pair");
  }
}

bpf_tc_hook tc_hook_of(const char* end) {
  bpf_tc_hook hook;
  reset_options(hook);
  hook.ifindex = static_cast<int>(::if_nametoindex(end));
  hook.attach_point = end == std::string_view(kNearEnd) ? BPF_TC_EGRESS : BPF_TC_INGRESS;
  return hook;
}

bpf_tc_opts filter_at(std::uint32_t priority) {
  bpf_tc_opts filter;
  reset_options(filter);
  filter.priority = priority;
  filter.handle = 3;
  return filter;
}

}  // namespace

void enter_stage() {
  succeeded(or_errno(::unshare(CLONE_NEWNET | CLONE_NEWNS)), "make namespaces");
  succeeded(or_errno(::mount(nullptr, "/", nullptr, MS_REC | MS_PRIVATE, nullptr)), "keep mounts private");
  succeeded(or_errno(::mount("bpf", "/sys/fs/bpf", "bpf", 0, nullptr)), "mount a BPF file system");
  std::ofstream("/proc/sys/net/ipv6/conf/default/disable_ipv6") << 1;  // Or the pair would send packets of its own.
  make_veth_pair();
}

void on_stage(const std::function<void()>& work) {
  std::async(std::launch::async, [&] {
    enter_stage();
    work();
  }).get();
}

std::optional<std::string> stage_problem() {
  try {
    on_stage([] {});
  } catch (const EnvironmentError& error) {
    return error.what();
  }
  return host_kernel_problem();
}

StagedObject::StagedObject(ByteView file, const std::function<void(bpf_object*)>& prepare,
                           const std::function<void(bpf_object*)>& load)
    : object_(bpf_object__open_mem(file.data(), file.size(), nullptr), bpf_object__close) {
  if (!object_) throw EnvironmentError("cannot open an object");
  if (prepare) prepare(get());
  if (load) {
    load(get());
  } else {
    succeeded(bpf_object__load(get()), "load an object");
  }
}

int StagedObject::map(const std::string& name) const {
  return succeeded(bpf_object__find_map_fd_by_name(get(), name.c_str()), "find the map " + name);
}

int StagedObject::program(const std::string& name) const {
  return succeeded(bpf_program__fd(bpf_object__find_program_by_name(get(), name.c_str())), "find the program " + name);
}

const char* StagedObject::attach(const std::string& name, std::string_view place) {
  const char* end = place == "tc-egress" ? kNearEnd : kFarEnd;
  const int interface = static_cast<int>(::if_nametoindex(end));
  const int fd = program(name);
  const std::string action = "attach to " + std::string(place);
  if (place.ends_with("-link")) {
    const bpf_attach_type type = place == "xdp-link" ? BPF_XDP : kTcxIngress;
    link_ = Descriptor(succeeded(bpf_link_create(fd, interface, type, nullptr), action));
  } else if (place.starts_with("xdp")) {
    succeeded(bpf_xdp_attach(interface, fd, place == "xdp" ? XDP_FLAGS_DRV_MODE : XDP_FLAGS_SKB_MODE, nullptr), action);
  } else if (place == "tcx") {
    succeeded(bpf_prog_attach(fd, interface, kTcxIngress, 0), action);
  } else {
    add_filter(end, 7, fd);
  }
  return end;
}

void add_filter(const char* end, std::uint32_t priority, int program) {
  const LibbpfListener silence;
  bpf_tc_hook hook = tc_hook_of(end);
  if (const int status = bpf_tc_hook_create(&hook); status != -EEXIST) succeeded(status, "add the clsact qdisc");
  bpf_tc_opts filter = filter_at(priority);
  filter.prog_fd = program;
  filter.flags = BPF_TC_F_REPLACE;
  succeeded(bpf_tc_attach(&hook, &filter), "add a tc filter");
}

void remove_filter(const char* end, std::uint32_t priority) {
  const bpf_tc_hook hook = tc_hook_of(end);
  const bpf_tc_opts filter = filter_at(priority);
  succeeded(bpf_tc_detach(&hook, &filter), "remove a tc filter");
}

std::vector<Attachment> staged_attachments() {
  std::vector<Attachment> all;
  for (const char* end : {kNearEnd, kFarEnd}) {
    for (const std::string_view hook : kWatchedHooks)
      std::ranges::move(list_attachments(static_cast<int>(::if_nametoindex(end)), hook), std::back_inserter(all));
  }
  return all;
}

std::uint32_t attached_program() {
  const std::vector<Attachment> all = staged_attachments();
  if (all.size() != 1) throw EnvironmentError(std::to_string(all.size()) + " programs are attached");
  return all.front().program_id;
}

Descriptor write_by_foreign_program(int map, std::uint32_t key, std::uint32_t value) {
  const std::vector<bpf_insn> code{{BPF_ST | BPF_MEM | BPF_W, 10, 0, -4, static_cast<std::int32_t>(key)},
                                   {BPF_ST | BPF_MEM | BPF_W, 10, 0, -8, static_cast<std::int32_t>(value)},
                                   {BPF_LD | BPF_IMM | BPF_DW, 1, BPF_PSEUDO_MAP_FD, 0, map},
                                   {},
                                   {BPF_ALU64 | BPF_MOV | BPF_X, 2, 10},
                                   {BPF_ALU64 | BPF_ADD, 2, 0, 0, -4},
                                   {BPF_ALU64 | BPF_MOV | BPF_X, 3, 10},
                                   {BPF_ALU64 | BPF_ADD, 3, 0, 0, -8},
                                   {BPF_ALU64 | BPF_MOV, 4},
                                   {BPF_JMP | BPF_CALL, 0, 0, 0, BPF_FUNC_map_update_elem},
                                   {BPF_JMP | BPF_EXIT}};
  Descriptor program(
      succeeded(bpf_prog_load(BPF_PROG_TYPE_XDP, "stranger", "GPL", code.data(), code.size(), nullptr), "load"));
  succeeded(static_cast<int>(execute(program, {Bytes(64)}).output.result), "update a map from a program");
  return program;
}

}  // namespace bpftrim
