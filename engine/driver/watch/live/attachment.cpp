#include <bpf/libbpf.h>
#include <libmnl/libmnl.h>
#include <linux/if_link.h>
#include <linux/pkt_cls.h>
#include <linux/pkt_sched.h>
#include <linux/rtnetlink.h>

#include "driver/watch/live/calls.h"
#include "driver/watch/live/live_program.h"
#include "elf/file/byte_access.h"
#include "elf/file/libbpf.h"

namespace bpftrim {
namespace {

// Debian 12's headers lack these.
constexpr auto kTcxIngress = static_cast<bpf_attach_type>(46);
constexpr auto kTcxEgress = static_cast<bpf_attach_type>(47);
constexpr std::uint32_t kTcxLink = 11;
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
  bpf_xdp_attach_opts options;
  reset_options(options);
  options.old_prog_fd = old.fd.get();
  const LibbpfListener silence;
  const int status = bpf_xdp_attach(interface, next.fd.get(), mode | XDP_FLAGS_REPLACE, &options);
  if (status == -EBUSY) return replace_in_link(BPF_LINK_TYPE_XDP, interface, 0, old, next);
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
  if (status == -EBUSY) return replace_in_link(kTcxLink, interface, type, old, next);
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

// libbpf cannot list tc filters, and its replacement would not keep a filter's chain, protocol, class, name and flags.

using NetlinkAttributes = std::map<std::uint16_t, Bytes>;

struct TcFilter {
  tcmsg place{};
  NetlinkAttributes attributes;
  /// Those within TCA_OPTIONS.
  NetlinkAttributes options;
};

int note_attribute(const nlattr* attribute, void* attributes) {
  const auto* start = static_cast<const std::uint8_t*>(mnl_attr_get_payload(attribute));
  static_cast<NetlinkAttributes*>(attributes)
      ->try_emplace(mnl_attr_get_type(attribute), start, start + mnl_attr_get_payload_len(attribute));
  return MNL_CB_OK;
}

int note_filter(const nlmsghdr* answer, void* filters) {
  TcFilter filter{*static_cast<const tcmsg*>(mnl_nlmsg_get_payload(answer))};
  mnl_attr_parse(answer, sizeof(tcmsg), note_attribute, &filter.attributes);
  const Bytes& options = filter.attributes[TCA_OPTIONS];
  mnl_attr_parse_payload(options.data(), options.size(), note_attribute, &filter.options);
  static_cast<std::vector<TcFilter>*>(filters)->push_back(std::move(filter));
  return MNL_CB_OK;
}

/// An acknowledgement starts with an error number, and so does the end of a dump, where libmnl would ignore it.
int note_end(const nlmsghdr* answer, void* /*filters*/) {
  errno = -*static_cast<const int*>(mnl_nlmsg_get_payload(answer));
  return errno > 0 ? MNL_CB_ERROR : MNL_CB_STOP;
}

/// Sends `filter`, and returns the filters in the answer.
std::vector<TcFilter> ask_tc(std::uint16_t type, std::uint16_t flags, const TcFilter& filter,
                             const std::string& action) {
  Bytes buffer(1 << 16);
  nlmsghdr* request = mnl_nlmsg_put_header(buffer.data());
  request->nlmsg_type = type;
  request->nlmsg_flags = flags | NLM_F_REQUEST;
  *static_cast<tcmsg*>(mnl_nlmsg_put_extra_header(request, sizeof(tcmsg))) = filter.place;
  for (const auto& [key, content] : filter.attributes) mnl_attr_put(request, key, content.size(), content.data());
  if (!filter.options.empty()) {
    nlattr* nest = mnl_attr_nest_start(request, TCA_OPTIONS);
    for (const auto& [key, content] : filter.options) mnl_attr_put(request, key, content.size(), content.data());
    mnl_attr_nest_end(request, nest);
  }

  const std::unique_ptr<mnl_socket, int (*)(mnl_socket*)> socket(mnl_socket_open2(NETLINK_ROUTE, SOCK_CLOEXEC),
                                                                 mnl_socket_close);
  succeeded(socket ? or_errno(mnl_socket_sendto(socket.get(), request, request->nlmsg_len)) : -errno, action);
  std::vector<TcFilter> filters;
  std::array<mnl_cb_t, NLMSG_DONE + 1> ends{};
  ends[NLMSG_ERROR] = ends[NLMSG_DONE] = note_end;
  while (true) {
    const int size = succeeded(or_errno(mnl_socket_recvfrom(socket.get(), buffer.data(), buffer.size())), action);
    const int status = mnl_cb_run2(buffer.data(), size, 0, 0, note_filter, &filters, ends.data(), ends.size());
    if (succeeded(or_errno(status), action) == MNL_CB_STOP) return filters;
  }
}

/// tc has no way to name the program that a replacement expects.
void replace_filter(TcFilter filter, const LiveProgram& /*old*/, const LiveProgram& next) {
  if (filter.options.contains(TCA_BPF_ACT) || filter.options.contains(TCA_BPF_POLICE))
    throw EnvironmentError("cannot replace a tc filter that has actions");
  std::erase_if(filter.attributes, [](const auto& each) { return each.first != TCA_KIND && each.first != TCA_CHAIN; });
  filter.options.erase(TCA_BPF_ID);
  filter.options.erase(TCA_BPF_TAG);
  append_value(filter.options[TCA_BPF_FD], next.fd.get());
  if (const auto flags = filter.options.extract(TCA_BPF_FLAGS_GEN)) {
    constexpr std::uint32_t kSettable = TCA_CLS_FLAGS_SKIP_HW | TCA_CLS_FLAGS_SKIP_SW;
    append_value(filter.options[TCA_BPF_FLAGS_GEN], read_at<std::uint32_t>(flags.mapped(), 0) & kSettable);
  }
  ask_tc(RTM_NEWTFILTER, NLM_F_ACK | NLM_F_REPLACE, filter, "replace the tc filter");
}

}  // namespace

std::vector<Attachment> list_attachments(int interface, std::string_view hook) {
  if (hook == "xdp") return list_xdp(interface);
  const bool is_egress = hook == "tc-egress";
  std::vector<Attachment> found = list_tcx(interface, is_egress ? kTcxEgress : kTcxIngress);
  const tcmsg place{.tcm_ifindex = interface,
                    .tcm_parent = TC_H_MAKE(TC_H_CLSACT, is_egress ? TC_H_MIN_EGRESS : TC_H_MIN_INGRESS)};
  for (TcFilter& filter : ask_tc(RTM_GETTFILTER, NLM_F_DUMP, {place}, "list the tc filters")) {
    if (filter.attributes[TCA_KIND] != Bytes{'b', 'p', 'f', 0} || !filter.options.contains(TCA_BPF_ID)) continue;
    found.push_back({read_at<std::uint32_t>(filter.options[TCA_BPF_ID], 0), std::bind_front(replace_filter, filter)});
  }
  return found;
}

}  // namespace bpftrim
