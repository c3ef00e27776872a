// Drops datagrams from listed addresses. `bpftrim fuse chain` joins it with meter.bpf.c.

#include "udp.h"

struct {
  __uint(type, BPF_MAP_TYPE_HASH);
  __uint(max_entries, 1024);
  __type(key, __be32);
  __type(value, __u8);
} blocked SEC(".maps");

SEC("xdp")
int blocklist(struct xdp_md* ctx) {
  struct datagram datagram;
  if (!take_datagram(ctx, &datagram)) return XDP_PASS;
  const __be32 source = datagram.ip->saddr;
  return bpf_map_lookup_elem(&blocked, &source) ? XDP_DROP : XDP_PASS;
}
