// libbpf cannot list tc filters, and its replacement would not keep a filter's chain, protocol, class, name and flags.

#include <arpa/inet.h>
#include <fmt/core.h>
#include <libmnl/libmnl.h>
#include <linux/if_ether.h>
#include <linux/pkt_cls.h>
#include <linux/pkt_sched.h>
#include <linux/rtnetlink.h>

#include "driver/watch/live/attachment.h"
#include "driver/watch/live/calls.h"
#include "elf/file/byte_access.h"
#include "support/text.h"

namespace bpftrim {
namespace {

/// The kernel gives out handles from 1 up.
constexpr std::uint32_t kMergedHandle = 0x7fffb9f7;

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

Bytes c_string(std::string_view text) {
  Bytes bytes(text.begin(), text.end());
  bytes.push_back(0);
  return bytes;
}

std::uint32_t number_in(const NetlinkAttributes& attributes, std::uint16_t key) {
  return attributes.contains(key) ? read_at<std::uint32_t>(attributes.at(key), 0) : 0;
}

TcFilter merged_filter(tcmsg place) {
  place.tcm_handle = kMergedHandle;
  return {place, {{TCA_KIND, c_string("bpf")}}};
}

/// A new filter becomes the first of its priority.
Descriptor add_merged_filter(const tcmsg& place, const LiveProgram& front) {
  TcFilter filter = merged_filter(place);
  filter.options[TCA_BPF_NAME] = c_string(kMergedName);
  append_value(filter.options[TCA_BPF_FD], front.fd.get());
  append_value(filter.options[TCA_BPF_FLAGS], std::uint32_t{TCA_BPF_FLAG_ACT_DIRECT});
  append_value(filter.options[TCA_BPF_FLAGS_GEN], std::uint32_t{TCA_CLS_FLAGS_SKIP_HW});
  ask_tc(RTM_NEWTFILTER, NLM_F_ACK | NLM_F_CREATE | NLM_F_EXCL, filter, "add a tc filter");
  return Descriptor();
}

std::string obstacle_to_merging(const TcFilter& filter) {
  const NetlinkAttributes& options = filter.options;
  if ((number_in(options, TCA_BPF_FLAGS) & TCA_BPF_FLAG_ACT_DIRECT) == 0) return "it is not in direct-action mode";
  if (options.contains(TCA_BPF_ACT) || options.contains(TCA_BPF_POLICE)) return "its filter has actions";
  if (options.contains(TCA_BPF_CLASSID)) return "its filter has a classid";
  if (static_cast<std::uint32_t>(filter.place.tcm_ifindex) == TCM_IFINDEX_MAGIC_BLOCK)
    return "its filter is in a shared block";
  if (TC_H_MIN(filter.place.tcm_info) != htons(ETH_P_ALL)) return "its filter is not for all protocols";
  if ((number_in(options, TCA_BPF_FLAGS_GEN) & (TCA_CLS_FLAGS_SKIP_SW | TCA_CLS_FLAGS_IN_HW)) != 0)
    return "its filter runs in hardware";
  return "";
}

/// The plain `ingress` qdisc answers for egress with its own filters.
bool has_egress_hook(int interface) {
  return std::ranges::any_of(ask_tc(RTM_GETQDISC, NLM_F_DUMP, {}, "list the qdiscs"), [&](const TcFilter& qdisc) {
    return qdisc.place.tcm_ifindex == interface && qdisc.attributes.contains(TCA_KIND) &&
           qdisc.attributes.at(TCA_KIND) == c_string("clsact");
  });
}

}  // namespace

std::vector<Attachment> list_tc_filters(int interface, bool is_egress) {
  const tcmsg hook{.tcm_ifindex = interface,
                   .tcm_parent = TC_H_MAKE(TC_H_CLSACT, is_egress ? TC_H_MIN_EGRESS : TC_H_MIN_INGRESS)};
  std::vector<Attachment> found;
  bool leads_priority = false;
  for (TcFilter& filter : ask_tc(RTM_GETTFILTER, NLM_F_DUMP, {hook}, "list the tc filters")) {
    const Bytes& bytes = filter.attributes[TCA_KIND];
    const std::string kind(bytes.begin(), std::ranges::find(bytes, 0));
    // Each priority is opened by an entry without a handle, which will do for a classifier of another kind.
    const bool opens_priority = filter.place.tcm_handle == 0;
    leads_priority |= opens_priority;
    if (opens_priority == (kind == "bpf")) continue;
    Attachment& each = found.emplace_back(
        Attachment{.list = number_in(filter.attributes, TCA_CHAIN) == 0 ? Attachment::List::Filters
                                                                        : Attachment::List::OtherFilters,
                   .label = fmt::format("the {} filter of priority {}", printable(kind), filter.place.tcm_info >> 16)});
    if (filter.place.tcm_handle == kMergedHandle && filter.options[TCA_BPF_NAME] == c_string(kMergedName)) {
      each.remove = [own = merged_filter(filter.place)] {
        ask_tc(RTM_DELTFILTER, NLM_F_ACK, own, "remove a tc filter");
      };
    } else if (std::exchange(leads_priority, false)) {
      each.add_in_front = std::bind_front(add_merged_filter, filter.place);
    }
    if (kind != "bpf" || !filter.options.contains(TCA_BPF_ID)) continue;
    each.program_id = number_in(filter.options, TCA_BPF_ID);
    each.obstacle = obstacle_to_merging(filter);
    each.replace = std::bind_front(replace_filter, filter);
  }
  if (is_egress && !found.empty() && !has_egress_hook(interface)) found.clear();
  return found;
}

}  // namespace bpftrim
