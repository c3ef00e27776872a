#include "driver/watch/live/attachment.h"

#include <bpf/libbpf.h>
#include <linux/if_link.h>
#include <sys/syscall.h>

#include "driver/watch/live/calls.h"
#include "elf/file/libbpf.h"

namespace bpftrim {
namespace {

// Debian 12's headers lack these.
constexpr std::uint32_t kTcxLink = 11;
constexpr std::uint32_t kTcxBefore = 1U << 3, kTcxById = 1U << 5;
constexpr std::size_t kMostTcxPrograms = 64;

/// A link is held only for the moment, or it would not end with its owner. One of tcx is described like one of XDP,
/// with the attach type behind the interface.
void replace_in_link(std::uint32_t type, std::uint32_t interface, std::uint32_t attach_type, const LiveProgram& old,
                     const LiveProgram& next) {
  std::vector<Descriptor> links;
  for_each_link([&](Descriptor link, const bpf_link_info& info) {
    if (info.type == type && info.prog_id == old.id && info.xdp.ifindex == interface &&
        info.netns.attach_type == attach_type)
      links.push_back(std::move(link));
  });
  // A link does not tell its network namespace.
  if (links.size() != 1) throw EnvironmentError("cannot tell which link holds the program on this interface");
  bpf_link_update_opts options;
  reset_options(options);
  options.flags = BPF_F_REPLACE;
  options.old_prog_fd = old.fd.get();
  succeeded(bpf_link_update(links.front().get(), next.fd.get(), &options), "replace the program in its link");
}

void replace_xdp(int interface, std::uint32_t mode, const LiveProgram& old, const LiveProgram& next) {
  const int status = swap_xdp(interface, mode, old, next.fd);
  if (status == -EBUSY) return replace_in_link(BPF_LINK_TYPE_XDP, interface, 0, old, next);
  succeeded(status, "replace the XDP program");
}

std::vector<Attachment> list_xdp(int interface) {
  if (std::vector<Attachment> dispatched = list_dispatched(interface); !dispatched.empty()) return dispatched;
  const auto [id, mode] = query_xdp(interface);
  if (id == 0) return {};
  return {{id, Attachment::List::Xdp, std::bind_front(replace_xdp, interface, mode)}};
}

void replace_tcx(int interface, bpf_attach_type type, const LiveProgram& old, const LiveProgram& next) {
  struct bpf_prog_attach_opts options;
  reset_options(options);
  options.flags = BPF_F_REPLACE;
  options.replace_prog_fd = old.fd.get();
  const int status = bpf_prog_attach_opts(next.fd.get(), interface, type, &options);
  if (status == -EBUSY) return replace_in_link(kTcxLink, interface, type, old, next);
  succeeded(status, "replace the tcx program");
}

/// The link ends with this process, however that ends.
Descriptor link_before(int interface, bpf_attach_type type, std::uint32_t program_id, const LiveProgram& front) {
  bpf_attr request;
  std::memset(&request, 0, sizeof request);
  request.link_create.prog_fd = front.fd.get();
  request.link_create.target_ifindex = interface;
  request.link_create.attach_type = type;
  request.link_create.flags = kTcxBefore | kTcxById;
  request.link_create.target_btf_id = program_id;  // Later headers have `tcx.relative_id` in this place.
  return Descriptor(
      succeeded(or_errno(::syscall(SYS_bpf, BPF_LINK_CREATE, &request, sizeof request)), "attach to tcx"));
}

/// Kernels before 6.6 have none, and refuse the question.
std::vector<Attachment> list_tcx(int interface, bpf_attach_type type) {
  std::array<std::uint32_t, kMostTcxPrograms> ids{};
  std::uint32_t count = ids.size();
  if (bpf_prog_query(interface, type, 0, nullptr, ids.data(), &count) != 0) return {};
  std::vector<Attachment> found;
  for (const std::uint32_t id : std::span(ids).first(count)) {
    found.push_back({.program_id = id,
                     .list = Attachment::List::Tcx,
                     .replace = std::bind_front(replace_tcx, interface, type),
                     .add_in_front = std::bind_front(link_before, interface, type, id)});
  }
  return found;
}

}  // namespace

std::optional<LiveProgram> Attachment::program() const {
  std::optional<LiveProgram> found = program_id == 0 ? std::nullopt : LiveProgram::with_id(program_id);
  if (found && as_extension) found->type = *as_extension;
  return found;
}

XdpProgram query_xdp(int interface) {
  bpf_xdp_query_opts found;
  reset_options(found);
  succeeded(bpf_xdp_query(interface, 0, &found), "ask for the XDP program");
  if (found.drv_prog_id != 0) return {found.drv_prog_id, XDP_FLAGS_DRV_MODE};
  return {found.skb_prog_id, XDP_FLAGS_SKB_MODE};
}

int swap_xdp(int interface, std::uint32_t mode, const LiveProgram& old, const Descriptor& next) {
  bpf_xdp_attach_opts options;
  reset_options(options);
  options.old_prog_fd = old.fd.get();
  const LibbpfListener silence;
  return bpf_xdp_attach(interface, next.get(), mode | XDP_FLAGS_REPLACE, &options);
}

std::vector<Attachment> list_attachments(int interface, std::string_view hook) {
  if (hook == "xdp") return list_xdp(interface);
  const bool is_egress = hook == "tc-egress";
  std::vector<Attachment> found = list_tcx(interface, is_egress ? kTcxEgress : kTcxIngress);
  std::ranges::move(list_tc_filters(interface, is_egress), std::back_inserter(found));
  return found;
}

}  // namespace bpftrim
