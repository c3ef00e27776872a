#include "driver/watch/live/tc_filters.h"

#include <linux/pkt_cls.h>
#include <linux/pkt_sched.h>
#include <linux/rtnetlink.h>
#include <sys/socket.h>

#include "driver/watch/live/calls.h"
#include "elf/file/byte_access.h"

namespace bpftrim {
namespace {

using NetlinkAttributes = std::map<std::uint16_t, Bytes>;

template <class Value>
Bytes bytes_of(const Value& value) {
  const auto* start = reinterpret_cast<const std::uint8_t*>(&value);
  return {start, start + sizeof value};
}

NetlinkAttributes parse_attributes(ByteView bytes) {
  NetlinkAttributes attributes;
  for (std::size_t at = 0; at + sizeof(nlattr) <= bytes.size();) {
    const auto head = read_at<nlattr>(bytes, at);
    if (head.nla_len < sizeof head || at + head.nla_len > bytes.size()) break;
    const ByteView content = bytes.subspan(at + sizeof head, head.nla_len - sizeof head);
    attributes.emplace(head.nla_type & NLA_TYPE_MASK, Bytes(content.begin(), content.end()));
    at += NLA_ALIGN(head.nla_len);
  }
  return attributes;
}

Bytes with_attributes(Bytes bytes, const NetlinkAttributes& attributes) {
  for (const auto& [type, content] : attributes) {
    const Bytes head = bytes_of(nlattr{static_cast<std::uint16_t>(sizeof(nlattr) + content.size()), type});
    bytes.insert(bytes.end(), head.begin(), head.end());
    bytes.insert(bytes.end(), content.begin(), content.end());
    bytes.resize(NLA_ALIGN(bytes.size()));
  }
  return bytes;
}

/// Returns the bodies of the answers, up to the acknowledgement or the end of the dump.
std::vector<Bytes> ask_kernel(std::uint16_t type, std::uint16_t flags, const Bytes& body, const std::string& action) {
  const Descriptor socket(succeeded(or_errno(::socket(AF_NETLINK, SOCK_RAW | SOCK_CLOEXEC, NETLINK_ROUTE)), action));
  Bytes request = bytes_of(nlmsghdr{.nlmsg_len = static_cast<std::uint32_t>(sizeof(nlmsghdr) + body.size()),
                                    .nlmsg_type = type,
                                    .nlmsg_flags = static_cast<std::uint16_t>(flags | NLM_F_REQUEST)});
  request.insert(request.end(), body.begin(), body.end());
  succeeded(or_errno(::send(socket.get(), request.data(), request.size(), 0)), action);

  std::vector<Bytes> answers;
  Bytes buffer(1 << 16);
  while (true) {
    const std::size_t size = succeeded(or_errno(::recv(socket.get(), buffer.data(), buffer.size(), 0)), action);
    for (std::size_t at = 0; at < size;) {
      const auto head = read_at<nlmsghdr>(buffer, at);
      const ByteView answer = ByteView(buffer).subspan(at + sizeof head, head.nlmsg_len - sizeof head);
      if (head.nlmsg_type == NLMSG_ERROR || head.nlmsg_type == NLMSG_DONE) {
        succeeded(read_at<int>(answer, 0), action);
        return answers;
      }
      answers.emplace_back(answer.begin(), answer.end());
      at += NLMSG_ALIGN(head.nlmsg_len);
    }
  }
}

struct TcFilter {
  tcmsg place{};
  NetlinkAttributes attributes;
  NetlinkAttributes options;
};

/// tc has no way to name the program that a replacement expects.
void replace_filter(TcFilter filter, const LiveProgram& /*old*/, const LiveProgram& next) {
  if (filter.options.contains(TCA_BPF_ACT) || filter.options.contains(TCA_BPF_POLICE))
    throw EnvironmentError("cannot replace a tc filter that has actions");
  filter.options.erase(TCA_BPF_ID);
  filter.options.erase(TCA_BPF_TAG);
  filter.options[TCA_BPF_FD] = bytes_of(next.fd.get());
  if (const auto flags = filter.options.find(TCA_BPF_FLAGS_GEN); flags != filter.options.end()) {
    constexpr std::uint32_t kSettable = TCA_CLS_FLAGS_SKIP_HW | TCA_CLS_FLAGS_SKIP_SW;
    flags->second = bytes_of(read_at<std::uint32_t>(flags->second, 0) & kSettable);
  }
  std::erase_if(filter.attributes, [](const auto& each) { return each.first != TCA_KIND && each.first != TCA_CHAIN; });
  filter.attributes[TCA_OPTIONS] = with_attributes({}, filter.options);
  ask_kernel(RTM_NEWTFILTER, NLM_F_ACK | NLM_F_REPLACE, with_attributes(bytes_of(filter.place), filter.attributes),
             "replace the tc filter");
}

}  // namespace

std::vector<Attachment> list_tc_filters(int interface, bool is_egress) {
  const tcmsg hook{.tcm_ifindex = interface,
                   .tcm_parent = TC_H_MAKE(TC_H_CLSACT, is_egress ? TC_H_MIN_EGRESS : TC_H_MIN_INGRESS)};
  std::vector<Attachment> found;
  for (const Bytes& answer : ask_kernel(RTM_GETTFILTER, NLM_F_DUMP, bytes_of(hook), "list the tc filters")) {
    TcFilter filter{read_at<tcmsg>(answer, 0), parse_attributes(ByteView(answer).subspan(sizeof(tcmsg)))};
    filter.options = parse_attributes(filter.attributes[TCA_OPTIONS]);
    if (filter.attributes[TCA_KIND] != bytes_of("bpf") || !filter.options.contains(TCA_BPF_ID)) continue;
    found.push_back({read_at<std::uint32_t>(filter.options[TCA_BPF_ID], 0), std::bind_front(replace_filter, filter)});
  }
  return found;
}

}  // namespace bpftrim
