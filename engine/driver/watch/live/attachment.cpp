#include "driver/watch/live/attachment.h"

#include <bpf/libbpf.h>
#include <linux/if_link.h>

#include <algorithm>

#include "driver/watch/live/calls.h"
#include "driver/watch/live/tc_filters.h"
#include "elf/file/libbpf.h"

namespace bpftrim {
namespace {

// Debian 12's headers lack these.
constexpr auto kTcxIngress = static_cast<bpf_attach_type>(46);
constexpr auto kTcxEgress = static_cast<bpf_attach_type>(47);
constexpr std::uint32_t kTcxLink = 11;
constexpr std::size_t kMostTcxPrograms = 64;

/// Where a link attaches. That of tcx is described like that of XDP, with the attach type behind the interface.
struct LinkPlace {
  std::uint32_t interface = 0;
  std::uint32_t attach_type = 0;
  bool operator==(const LinkPlace&) const = default;
};

/// A link is held only for the moment, or it would not end with its owner.
void replace_in_link(std::uint32_t type, LinkPlace place, const LiveProgram& old, const LiveProgram& next) {
  std::vector<Descriptor> links;
  for (std::uint32_t id = 0; bpf_link_get_next_id(id, &id) == 0;) {
    Descriptor link(bpf_link_get_fd_by_id(id));
    bpf_link_info info;
    std::uint32_t size = sizeof info;
    std::memset(&info, 0, size);
    if (!link || bpf_obj_get_info_by_fd(link.get(), &info, &size) != 0) continue;
    const LinkPlace its{info.xdp.ifindex, info.netns.attach_type};
    if (info.type == type && info.prog_id == old.id && its == place) links.push_back(std::move(link));
  }
  // A link does not tell its network namespace.
  if (links.size() != 1) throw EnvironmentError("cannot tell which link holds the program on this interface");
  bpf_link_update_opts options;
  reset_options(options);
  options.flags = BPF_F_REPLACE;
  options.old_prog_fd = old.fd.get();
  succeeded(bpf_link_update(links.front().get(), next.fd.get(), &options), "replace the program in its link");
}

void replace_xdp(int interface, std::uint32_t mode, const LiveProgram& old, const LiveProgram& next) {
  bpf_xdp_attach_opts options;
  reset_options(options);
  options.old_prog_fd = old.fd.get();
  const LibbpfListener silence;
  const int status = bpf_xdp_attach(interface, next.fd.get(), mode | XDP_FLAGS_REPLACE, &options);
  if (status == -EBUSY) return replace_in_link(BPF_LINK_TYPE_XDP, {static_cast<std::uint32_t>(interface)}, old, next);
  succeeded(status, "replace the XDP program");
}

std::vector<Attachment> list_xdp(int interface) {
  bpf_xdp_query_opts found;
  reset_options(found);
  succeeded(bpf_xdp_query(interface, 0, &found), "ask for the XDP program");
  const std::uint32_t id = found.drv_prog_id != 0 ? found.drv_prog_id : found.skb_prog_id;
  const std::uint32_t mode = found.drv_prog_id != 0 ? XDP_FLAGS_DRV_MODE : XDP_FLAGS_SKB_MODE;
  if (id == 0) return {};
  return {{id, std::bind_front(replace_xdp, interface, mode)}};
}

void replace_tcx(int interface, bpf_attach_type type, const LiveProgram& old, const LiveProgram& next) {
  struct bpf_prog_attach_opts options;
  reset_options(options);
  options.flags = BPF_F_REPLACE;
  options.replace_prog_fd = old.fd.get();
  const int status = bpf_prog_attach_opts(next.fd.get(), interface, type, &options);
  if (status == -EBUSY) return replace_in_link(kTcxLink, {static_cast<std::uint32_t>(interface), type}, old, next);
  succeeded(status, "replace the tcx program");
}

/// Kernels before 6.6 have none, and refuse the question.
std::vector<Attachment> list_tcx(int interface, bpf_attach_type type) {
  std::array<std::uint32_t, kMostTcxPrograms> ids{};
  std::uint32_t count = ids.size();
  if (bpf_prog_query(interface, type, 0, nullptr, ids.data(), &count) != 0) return {};
  std::vector<Attachment> found;
  for (const std::uint32_t id : std::span(ids).first(count))
    found.push_back({id, std::bind_front(replace_tcx, interface, type)});
  return found;
}

}  // namespace

std::vector<Attachment> list_attachments(int interface, std::string_view hook) {
  if (hook == "xdp") return list_xdp(interface);
  const bool is_egress = hook == "tc-egress";
  std::vector<Attachment> found = list_tcx(interface, is_egress ? kTcxEgress : kTcxIngress);
  std::ranges::move(list_tc_filters(interface, is_egress), std::back_inserter(found));
  return found;
}

}  // namespace bpftrim
