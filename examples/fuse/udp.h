// What the members of the example chain each do for themselves.
#pragma once

#include "../packet.h"

struct datagram {
  struct iphdr* ip;
  struct udphdr* udp;
};

// False for anything but UDP over IPv4 without options.
static __always_inline bool take_datagram(const struct xdp_md* ctx, struct datagram* datagram) {
  struct cursor cursor = start_of(ctx);
  const struct ethhdr* ethernet = take(&cursor, sizeof(*ethernet));
  if (!ethernet || ethernet->h_proto != bpf_htons(ETH_P_IP)) return false;
  datagram->ip = take(&cursor, sizeof(*datagram->ip));
  if (!datagram->ip || datagram->ip->ihl != 5 || datagram->ip->protocol != IPPROTO_UDP) return false;
  datagram->udp = take(&cursor, sizeof(*datagram->udp));
  return datagram->udp != NULL;
}

char chain_license[] SEC("license") = "GPL";
