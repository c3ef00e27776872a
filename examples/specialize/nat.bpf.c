// An XDP source NAT for TCP and UDP over IPv4. It gives each flow from the inside network a port of the public address,
// translates the answers back, and leaves the forwarding to the host's stack. The flows idle the longest make way.

#include "nat.h"

#include "../packet.h"

#define PORT_ATTEMPTS 4

struct flow_table {
  __uint(type, BPF_MAP_TYPE_LRU_HASH);
  __uint(max_entries, NAT_MAX_FLOWS);
  __type(key, struct nat_flow);
  __type(value, struct nat_endpoint);
};

struct flow_table outbound SEC(".maps");
struct flow_table inbound SEC(".maps");

struct {
  __uint(type, BPF_MAP_TYPE_ARRAY);
  __uint(max_entries, 1);
  __type(key, __u32);
  __type(value, struct nat_settings);
} settings SEC(".maps");

struct {
  __uint(type, BPF_MAP_TYPE_PERCPU_ARRAY);
  __uint(max_entries, NAT_OUTCOMES);
  __type(key, __u32);
  __type(value, struct traffic);
} outcomes SEC(".maps");

// TCP and UDP both start with these.
struct ports {
  __be16 source;
  __be16 destination;
};

// A checksum after 32 bits under it have changed, as in RFC 1624.
static __always_inline __sum16 adjusted(__sum16 check, __u32 from, __u32 to) {
  __u32 sum = (__u16)~check + (~from & 0xffff) + (~from >> 16) + (to & 0xffff) + (to >> 16);
  sum = (sum & 0xffff) + (sum >> 16);
  return ~(sum + (sum >> 16));
}

static __always_inline void rewrite(struct iphdr* ip, __sum16* check, __be32* address, __be16* port,
                                    struct nat_endpoint to) {
  // Zero says that a UDP datagram has no checksum.
  if (*check || ip->protocol == IPPROTO_TCP) {
    __sum16 sum = adjusted(adjusted(*check, *address, to.address), *port, to.port);
    *check = sum ? sum : 0xffff;
  }
  ip->check = adjusted(ip->check, *address, to.address);
  *address = to.address;
  *port = to.port;
}

// Finds a public port that no other flow to the same server has, and enters the flow in both tables.
static __always_inline bool open_flow(const struct nat_flow* flow, const struct nat_settings* local,
                                      struct nat_endpoint* outside) {
  struct nat_endpoint inside = {.address = flow->source, .port = flow->source_port};
  struct nat_flow answer = {.source = flow->destination,
                            .destination = local->public_address,
                            .source_port = flow->destination_port,
                            .protocol = flow->protocol};
  __u32 hash = bpf_ntohl(flow->source) * 0x9e3779b1 + flow->source_port;
  if (!local->port_count) return false;
#pragma unroll
  for (int i = 0; i < PORT_ATTEMPTS; i++) {
    hash = hash * 0x9e3779b1 + 1;
    answer.destination_port = bpf_htons(local->first_port + (hash >> 16) % local->port_count);
    const struct nat_endpoint* owner = bpf_map_lookup_elem(&inbound, &answer);
    if (owner && (owner->address != inside.address || owner->port != inside.port)) continue;
    if (!owner && bpf_map_update_elem(&inbound, &answer, &inside, BPF_NOEXIST)) continue;
    *outside = (struct nat_endpoint){.address = answer.destination, .port = answer.destination_port};
    return !bpf_map_update_elem(&outbound, flow, outside, BPF_ANY);
  }
  return false;
}

static __always_inline enum nat_outcome translate(struct cursor cursor) {
  const struct ethhdr* ethernet = take(&cursor, sizeof(*ethernet));
  if (!ethernet || ethernet->h_proto != bpf_htons(ETH_P_IP)) return NAT_UNTOUCHED;
  struct iphdr* ip = take_ipv4(&cursor);
  if (!ip) return NAT_MALFORMED;
  if (ip->frag_off & bpf_htons(IP_MORE_FRAGMENTS | IP_FRAGMENT_OFFSET)) return NAT_UNTOUCHED;

  struct ports* ports = cursor.at;
  __sum16* check;
  if (ip->protocol == IPPROTO_TCP) {
    struct tcphdr* tcp = take(&cursor, sizeof(*tcp));
    if (!tcp) return NAT_MALFORMED;
    check = &tcp->check;
  } else if (ip->protocol == IPPROTO_UDP) {
    struct udphdr* udp = take(&cursor, sizeof(*udp));
    if (!udp) return NAT_MALFORMED;
    check = &udp->check;
  } else {
    return NAT_UNTOUCHED;
  }

  __u32 zero = 0;
  const struct nat_settings* local = bpf_map_lookup_elem(&settings, &zero);
  if (!local || !local->public_address) return NAT_UNTOUCHED;
  struct nat_flow flow = {ip->saddr, ip->daddr, ports->source, ports->destination, ip->protocol};

  if (flow.destination == local->public_address) {
    const struct nat_endpoint* inside = bpf_map_lookup_elem(&inbound, &flow);
    if (!inside) return NAT_UNTOUCHED;
    rewrite(ip, check, &ip->daddr, &ports->destination, *inside);
    return NAT_INBOUND;
  }
  if ((flow.source & local->inside_mask) != local->inside_network) return NAT_UNTOUCHED;

  struct nat_endpoint outside;
  const struct nat_endpoint* known = bpf_map_lookup_elem(&outbound, &flow);
  if (known) {
    outside = *known;
  } else if (!open_flow(&flow, local, &outside)) {
    return NAT_NO_PORT;
  }
  rewrite(ip, check, &ip->saddr, &ports->source, outside);
  return NAT_OUTBOUND;
}

SEC("xdp")
int nat(struct xdp_md* ctx) {
  struct cursor cursor = start_of(ctx);
  enum nat_outcome outcome = translate(cursor);
  count(&outcomes, outcome, cursor.end - cursor.at);
  return outcome == NAT_NO_PORT || outcome == NAT_MALFORMED ? XDP_DROP : XDP_PASS;
}

char LICENSE[] SEC("license") = "Dual MIT/GPL";
