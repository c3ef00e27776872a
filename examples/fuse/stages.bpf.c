// A classifier in three stages that are joined by tail calls. `bpftrim fuse tail-calls` makes one program of them.

#include "../packet.h"

enum stage { STAGE_IPV4, STAGE_IPV6, STAGE_UDP, STAGE_COUNT };

int stage_ipv4(struct xdp_md* ctx);
int stage_ipv6(struct xdp_md* ctx);
int stage_udp(struct xdp_md* ctx);

struct {
  __uint(type, BPF_MAP_TYPE_PROG_ARRAY);
  __uint(max_entries, STAGE_COUNT);
  __uint(key_size, sizeof(__u32));
  __array(values, int(struct xdp_md*));
} stages SEC(".maps") = {.values = {[STAGE_IPV4] = stage_ipv4, [STAGE_IPV6] = stage_ipv6, [STAGE_UDP] = stage_udp}};

struct {
  __uint(type, BPF_MAP_TYPE_PERCPU_ARRAY);
  __uint(max_entries, STAGE_COUNT);
  __type(key, __u32);
  __type(value, struct traffic);
} seen SEC(".maps");

static __always_inline void count_stage(struct xdp_md* ctx, enum stage stage) {
  const struct cursor packet = start_of(ctx);
  count(&seen, stage, packet.end - packet.at);
}

SEC("xdp")
int classify(struct xdp_md* ctx) {
  struct cursor cursor = start_of(ctx);
  const struct ethhdr* ethernet = take(&cursor, sizeof(*ethernet));
  if (!ethernet) return XDP_DROP;
  if (ethernet->h_proto == bpf_htons(ETH_P_IP))
    bpf_tail_call(ctx, &stages, STAGE_IPV4);
  else if (ethernet->h_proto == bpf_htons(ETH_P_IPV6))
    bpf_tail_call(ctx, &stages, STAGE_IPV6);
  return XDP_PASS;
}

SEC("xdp")
int stage_ipv4(struct xdp_md* ctx) {
  struct cursor cursor = start_of(ctx);
  const struct iphdr* ip = take(&cursor, sizeof(struct ethhdr)) ? take_ipv4(&cursor) : NULL;
  if (!ip) return XDP_DROP;
  count_stage(ctx, STAGE_IPV4);
  if (ip->protocol == IPPROTO_UDP) bpf_tail_call(ctx, &stages, STAGE_UDP);
  return XDP_PASS;
}

SEC("xdp")
int stage_ipv6(struct xdp_md* ctx) {
  struct cursor cursor = start_of(ctx);
  const struct ipv6hdr* ip = take(&cursor, sizeof(struct ethhdr)) ? take_ipv6(&cursor) : NULL;
  if (!ip) return XDP_DROP;
  count_stage(ctx, STAGE_IPV6);
  if (ip->nexthdr == IPPROTO_UDP) bpf_tail_call(ctx, &stages, STAGE_UDP);
  return XDP_PASS;
}

SEC("xdp")
int stage_udp(struct xdp_md* ctx) {
  count_stage(ctx, STAGE_UDP);
  return XDP_PASS;
}

char stages_license[] SEC("license") = "GPL";
