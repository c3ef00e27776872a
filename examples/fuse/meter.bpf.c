// Counts datagrams to well-known ports. `bpftrim fuse chain` joins it with blocklist.bpf.c.

#include "udp.h"

struct {
  __uint(type, BPF_MAP_TYPE_PERCPU_ARRAY);
  __uint(max_entries, 1024);
  __type(key, __u32);
  __type(value, struct traffic);
} by_port SEC(".maps");

SEC("xdp")
int meter(struct xdp_md* ctx) {
  struct datagram datagram;
  if (take_datagram(ctx, &datagram)) count(&by_port, bpf_ntohs(datagram.udp->dest), bpf_ntohs(datagram.udp->len));
  return XDP_PASS;
}
