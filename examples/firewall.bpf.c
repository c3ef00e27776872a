// A stateless XDP firewall for IPv4 and IPv6: a blocklist of source prefixes, then rules, then a default.

#include "firewall.h"

#include "packet.h"

#define MAX_EXTENSION_HEADERS 2
#define IPV6_FRAGMENT_OFFSET 0xfff8

struct ipv6_fragment {
  __u8 nexthdr;
  __u8 reserved;
  __be16 offset;
  __be32 id;
};

struct {
  __uint(type, BPF_MAP_TYPE_LPM_TRIE);
  __uint(map_flags, BPF_F_NO_PREALLOC);
  __uint(max_entries, 16384);
  __type(key, struct firewall_prefix);
  __type(value, __u8);
} blocklist SEC(".maps");

struct {
  __uint(type, BPF_MAP_TYPE_HASH);
  __uint(max_entries, FIREWALL_MAX_RULES);
  __type(key, struct firewall_match);
  __type(value, struct firewall_rule);
} rules SEC(".maps");

struct {
  __uint(type, BPF_MAP_TYPE_ARRAY);
  __uint(max_entries, 1);
  __type(key, __u32);
  __type(value, struct firewall_settings);
} settings SEC(".maps");

struct {
  __uint(type, BPF_MAP_TYPE_PERCPU_ARRAY);
  __uint(max_entries, FIREWALL_MAX_RULES);
  __type(key, __u32);
  __type(value, struct traffic);
} rule_hits SEC(".maps");

struct {
  __uint(type, BPF_MAP_TYPE_PERCPU_ARRAY);
  __uint(max_entries, FIREWALL_OUTCOMES);
  __type(key, __u32);
  __type(value, struct traffic);
} outcomes SEC(".maps");

struct packet {
  struct firewall_match match;
  bool is_fragment;
  bool is_later_fragment;
};

static __always_inline bool parse_ipv4(struct cursor* cursor, struct packet* packet) {
  const struct iphdr* ip = take_ipv4(cursor);
  if (!ip) return false;
  packet->match.source[2] = bpf_htonl(0xffff);
  packet->match.source[3] = ip->saddr;
  packet->match.destination[2] = bpf_htonl(0xffff);
  packet->match.destination[3] = ip->daddr;
  packet->match.protocol = ip->protocol;
  packet->is_fragment = ip->frag_off & bpf_htons(IP_MORE_FRAGMENTS | IP_FRAGMENT_OFFSET);
  packet->is_later_fragment = ip->frag_off & bpf_htons(IP_FRAGMENT_OFFSET);
  return true;
}

static __always_inline bool is_options_header(__u8 protocol) {
  return protocol == IPPROTO_HOPOPTS || protocol == IPPROTO_ROUTING || protocol == IPPROTO_DSTOPTS;
}

static __always_inline bool parse_ipv6(struct cursor* cursor, struct packet* packet) {
  const struct ipv6hdr* ip = take_ipv6(cursor);
  if (!ip) return false;
  __builtin_memcpy(packet->match.source, &ip->saddr, sizeof(ip->saddr));
  __builtin_memcpy(packet->match.destination, &ip->daddr, sizeof(ip->daddr));

  __u8 protocol = ip->nexthdr;
#pragma unroll
  for (int i = 0; i < MAX_EXTENSION_HEADERS; i++) {
    if (!is_options_header(protocol)) break;
    const struct ipv6_opt_hdr* options = take(cursor, 8);
    if (!options) return false;
    protocol = options->nexthdr;
    cursor->at += options->hdrlen * 8;
  }
  if (protocol == IPPROTO_FRAGMENT) {
    const struct ipv6_fragment* fragment = take(cursor, sizeof(*fragment));
    if (!fragment) return false;
    protocol = fragment->nexthdr;
    packet->is_fragment = true;
    packet->is_later_fragment = fragment->offset & bpf_htons(IPV6_FRAGMENT_OFFSET);
  }
  packet->match.protocol = protocol;
  // A longer chain of headers would hide the port from the rules.
  return !is_options_header(protocol) && protocol != IPPROTO_FRAGMENT;
}

static __always_inline bool parse_transport(struct cursor* cursor, struct firewall_match* match) {
  if (match->protocol == IPPROTO_TCP) {
    const struct tcphdr* tcp = take(cursor, sizeof(*tcp));
    if (!tcp || (tcp->syn && (tcp->fin || tcp->rst))) return false;
    match->port = tcp->dest;
  } else if (match->protocol == IPPROTO_UDP) {
    const struct udphdr* udp = take(cursor, sizeof(*udp));
    if (!udp) return false;
    match->port = udp->dest;
  }
  return true;
}

static __always_inline bool is_blocked(const struct firewall_match* match) {
  struct firewall_prefix prefix = {.length = 128};
  __builtin_memcpy(prefix.address, match->source, sizeof(prefix.address));
  return bpf_map_lookup_elem(&blocklist, &prefix);
}

// The most specific rule wins.
static __always_inline const struct firewall_rule* find_rule(struct firewall_match* match) {
  const struct firewall_rule* rule = bpf_map_lookup_elem(&rules, match);
  if (rule) return rule;
  __builtin_memset(match->source, 0, sizeof(match->source));
  rule = bpf_map_lookup_elem(&rules, match);
  if (rule) return rule;
  __builtin_memset(match->destination, 0, sizeof(match->destination));
  return bpf_map_lookup_elem(&rules, match);
}

static __always_inline enum firewall_outcome judge(struct cursor cursor, __u64 bytes) {
  struct packet packet = {};
  const struct ethhdr* ethernet = take(&cursor, sizeof(*ethernet));
  if (!ethernet) return FIREWALL_MALFORMED;
  __be16 type = ethernet->h_proto;
  if (!take_vlan_tags(&cursor, &type, &packet.match.vlan)) return FIREWALL_MALFORMED;

  switch (bpf_ntohs(type)) {
    case ETH_P_IP:
      if (!parse_ipv4(&cursor, &packet)) return FIREWALL_MALFORMED;
      break;
    case ETH_P_IPV6:
      if (!parse_ipv6(&cursor, &packet)) return FIREWALL_MALFORMED;
      break;
    case ETH_P_8021Q:
    case ETH_P_8021AD: return FIREWALL_MALFORMED;
    default: return FIREWALL_NOT_IP;
  }
  if (!packet.is_later_fragment && !parse_transport(&cursor, &packet.match)) return FIREWALL_MALFORMED;
  if (is_blocked(&packet.match)) return FIREWALL_BLOCKED;

  __u32 zero = 0;
  const struct firewall_settings* policy = bpf_map_lookup_elem(&settings, &zero);
  if (!policy || (packet.is_fragment && policy->deny_fragments)) return FIREWALL_DENIED;

  __u32 action = policy->default_action;
  const struct firewall_rule* rule = find_rule(&packet.match);
  if (rule) {
    action = rule->action;
    count(&rule_hits, rule->counter, bytes);
  }
  return action == FIREWALL_ALLOW ? FIREWALL_ALLOWED : FIREWALL_DENIED;
}

SEC("xdp")
int firewall(struct xdp_md* ctx) {
  struct cursor cursor = start_of(ctx);
  __u64 bytes = cursor.end - cursor.at;
  enum firewall_outcome outcome = judge(cursor, bytes);
  count(&outcomes, outcome, bytes);
  return outcome == FIREWALL_ALLOWED || outcome == FIREWALL_NOT_IP ? XDP_PASS : XDP_DROP;
}

char LICENSE[] SEC("license") = "Dual MIT/GPL";
