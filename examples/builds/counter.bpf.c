// The program that the recipes beside this file build. It counts frames by their type.

#include <linux/bpf.h>
#include <linux/if_ether.h>

// These need the types above.
#include <bpf/bpf_endian.h>
#include <bpf/bpf_helpers.h>

struct flow {
  __u32 ifindex;
  __u32 queue;
  __u16 type;
  __u16 unused[3];
};

struct total {
  __u64 frames;
  __u64 bytes;
};

struct {
  __uint(type, BPF_MAP_TYPE_PERCPU_HASH);
  __uint(max_entries, 1024);
  __type(key, struct flow);
  __type(value, struct total);
} totals SEC(".maps");

SEC("xdp")
int count(struct xdp_md* ctx) {
  void* start = (void*)(long)ctx->data;
  void* end = (void*)(long)ctx->data_end;
  const struct ethhdr* ethernet = start;
  if (start + sizeof(*ethernet) > end) return XDP_PASS;

  struct flow flow = {.ifindex = ctx->ingress_ifindex, .queue = ctx->rx_queue_index};
  flow.type = bpf_ntohs(ethernet->h_proto);
  struct total* total = bpf_map_lookup_elem(&totals, &flow);
  if (total) {
    total->frames++;
    total->bytes += end - start;
  } else {
    struct total first = {.frames = 1, .bytes = end - start};
    bpf_map_update_elem(&totals, &flow, &first, BPF_NOEXIST);
  }
  return XDP_PASS;
}

char LICENSE[] SEC("license") = "Dual MIT/GPL";
