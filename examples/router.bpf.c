// An XDP router for IPv4 and IPv6: longest-prefix match, hop limit, checksum, new MAC addresses, redirect. Whatever
// needs more than that goes to the host's stack.

#include "router.h"

#include "packet.h"

struct {
  __uint(type, BPF_MAP_TYPE_LPM_TRIE);
  __uint(map_flags, BPF_F_NO_PREALLOC);
  __uint(max_entries, 65536);
  __type(key, struct router_prefix4);
  __type(value, struct router_route);
} routes4 SEC(".maps");

struct {
  __uint(type, BPF_MAP_TYPE_LPM_TRIE);
  __uint(map_flags, BPF_F_NO_PREALLOC);
  __uint(max_entries, 65536);
  __type(key, struct router_prefix6);
  __type(value, struct router_route);
} routes6 SEC(".maps");

struct {
  __uint(type, BPF_MAP_TYPE_ARRAY);
  __uint(max_entries, ROUTER_MAX_NEXT_HOPS);
  __type(key, __u32);
  __type(value, struct router_next_hop);
} next_hops SEC(".maps");

struct {
  __uint(type, BPF_MAP_TYPE_PERCPU_ARRAY);
  __uint(max_entries, ROUTER_OUTCOMES);
  __type(key, __u32);
  __type(value, struct traffic);
} outcomes SEC(".maps");

// Addresses the frame to the route's next hop, unless the outcome is another than ROUTER_FORWARDED.
static __always_inline enum router_outcome follow(const struct router_route* route, __u32 length,
                                                  struct ethhdr* ethernet, __u32* ifindex) {
  if (!route) return ROUTER_NO_ROUTE;
  if (route->kind == ROUTER_BLACKHOLE) return ROUTER_DISCARDED;
  if (route->kind != ROUTER_UNICAST) return ROUTER_TO_HOST;

  __u32 index = route->next_hop;
  const struct router_next_hop* hop = bpf_map_lookup_elem(&next_hops, &index);
  if (!hop || !hop->ifindex || length > hop->mtu) return ROUTER_TO_HOST;
  __builtin_memcpy(ethernet->h_dest, hop->destination_mac, ETH_ALEN);
  __builtin_memcpy(ethernet->h_source, hop->source_mac, ETH_ALEN);
  *ifindex = hop->ifindex;
  return ROUTER_FORWARDED;
}

// The TTL is the upper byte of its word, so the checksum, a complement, rises by 0x0100.
static __always_inline void decrement_ttl(struct iphdr* ip) {
  __u32 check = bpf_ntohs(ip->check) + 0x0100;
  if (check >= 0xffff) check -= 0xffff;
  ip->check = bpf_htons(check);
  ip->ttl--;
}

static __always_inline enum router_outcome route_ipv4(struct cursor* cursor, struct ethhdr* ethernet, __u32* ifindex) {
  struct iphdr* ip = take_ipv4(cursor);
  if (!ip) return ROUTER_MALFORMED;
  if (ip->ihl > 5) return ROUTER_TO_HOST;
  if (ipv4_checksum(ip)) return ROUTER_MALFORMED;
  if (ip->ttl <= 1 || IN_MULTICAST(bpf_ntohl(ip->daddr))) return ROUTER_TO_HOST;

  struct router_prefix4 key = {.length = 32, .address = ip->daddr};
  enum router_outcome outcome = follow(bpf_map_lookup_elem(&routes4, &key), bpf_ntohs(ip->tot_len), ethernet, ifindex);
  if (outcome == ROUTER_FORWARDED) decrement_ttl(ip);
  return outcome;
}

static __always_inline bool is_link_local(const struct in6_addr* address) {
  return (bpf_ntohs(address->s6_addr16[0]) & 0xffc0) == 0xfe80;
}

static __always_inline enum router_outcome route_ipv6(struct cursor* cursor, struct ethhdr* ethernet, __u32* ifindex) {
  struct ipv6hdr* ip = take_ipv6(cursor);
  if (!ip) return ROUTER_MALFORMED;
  if (ip->hop_limit <= 1 || ip->nexthdr == IPPROTO_HOPOPTS) return ROUTER_TO_HOST;
  if (ip->daddr.s6_addr[0] == 0xff || is_link_local(&ip->daddr) || is_link_local(&ip->saddr)) return ROUTER_TO_HOST;

  struct router_prefix6 key = {.length = 128};
  __builtin_memcpy(key.address, &ip->daddr, sizeof(key.address));
  __u32 length = sizeof(*ip) + bpf_ntohs(ip->payload_len);
  enum router_outcome outcome = follow(bpf_map_lookup_elem(&routes6, &key), length, ethernet, ifindex);
  if (outcome == ROUTER_FORWARDED) ip->hop_limit--;
  return outcome;
}

static __always_inline enum router_outcome route(struct cursor cursor, __u32* ifindex) {
  struct ethhdr* ethernet = take(&cursor, sizeof(*ethernet));
  if (!ethernet) return ROUTER_MALFORMED;
  if (ethernet->h_dest[0] & 1) return ROUTER_TO_HOST;
  if (ethernet->h_proto == bpf_htons(ETH_P_IP)) return route_ipv4(&cursor, ethernet, ifindex);
  if (ethernet->h_proto == bpf_htons(ETH_P_IPV6)) return route_ipv6(&cursor, ethernet, ifindex);
  return ROUTER_TO_HOST;
}

SEC("xdp")
int router(struct xdp_md* ctx) {
  struct cursor cursor = start_of(ctx);
  __u32 ifindex = 0;
  enum router_outcome outcome = route(cursor, &ifindex);
  count(&outcomes, outcome, cursor.end - cursor.at);
  switch (outcome) {
    case ROUTER_FORWARDED: return bpf_redirect(ifindex, 0);
    case ROUTER_TO_HOST:
    case ROUTER_NO_ROUTE: return XDP_PASS;
    default: return XDP_DROP;
  }
}

char LICENSE[] SEC("license") = "Dual MIT/GPL";
