// Each thing that a loader must patch, behind code that shrinks, and each with an effect on the verdict or on a map.

#include "../../../examples/packet.h"

// With CO-RE left unapplied, the packet would end before it starts.
struct xdp_md___swapped {
  __u32 data_end;
  __u32 data;
} __attribute__((preserve_access_index));

struct task_struct {
  int no_kernel_has_this;
  char comm[3];
} __attribute__((preserve_access_index));

enum { FIELD_BYTE_SIZE = 1, FIELD_EXISTS = 2 };

struct sample {
  __u32 source;
  __u16 kind;
  __u8 flags[2];
};

struct {
  __uint(type, BPF_MAP_TYPE_HASH);
  __uint(max_entries, 64);
  __type(key, struct sample);
  __type(value, __u64);
} samples SEC(".maps");

struct {
  __uint(type, BPF_MAP_TYPE_HASH);
  __uint(max_entries, 8);
  __type(key, __u32);
  __type(value, __u32);
} weights SEC(".maps");

// The application fills it, since Aya takes no initializer for a program array.
struct {
  __uint(type, BPF_MAP_TYPE_PROG_ARRAY);
  __uint(max_entries, 2);
  __type(key, __u32);
  __type(value, __u32);
} next SEC(".maps");

const volatile __u32 rounds = 4;
const volatile __u32 factor = 7;
__u64 seed = 0x1234;
__u64 total;
__u64 visited;
static volatile __u32 calls;
__u32 kernel_facts SEC(".data.facts") = 1;

static __noinline void record(__u32 source, __u16 kind, __u64 value) {
  const struct sample key = {.source = source, .kind = kind, .flags = {1, 2}};
  calls++;
  bpf_map_update_elem(&samples, &key, &value, BPF_ANY);
}

__noinline int weigh(__u32 protocol) {
  record(0, 1, protocol);
  const __u32* weight = bpf_map_lookup_elem(&weights, &protocol);
  return weight ? *weight * factor : 1;
}

static long add_round(__u32 round, __u64* sum) {
  const struct sample key = {.source = round, .kind = 2, .flags = {3, 4}};
  *sum = *sum * factor + round;
  bpf_map_update_elem(&samples, &key, sum, BPF_ANY);
  return 0;
}

static long visit(void* map, const struct sample* key, const __u64* value, void* unused) {
  visited += *value + key->kind;
  return 0;
}

SEC("xdp")
int first(struct xdp_md___swapped* ctx) {
  struct cursor cursor = {(void*)(long)ctx->data, (void*)(long)ctx->data_end};
  struct iphdr* ip = take(&cursor, sizeof(struct ethhdr)) ? take_ipv4(&cursor) : NULL;
  if (!ip) return XDP_DROP;

  const struct task_struct* task = NULL;
  kernel_facts = __builtin_preserve_field_info(task->comm, FIELD_BYTE_SIZE) +
                 100 * __builtin_preserve_field_info(task->no_kernel_has_this, FIELD_EXISTS);

  __u64 sum = seed + weigh(ip->protocol);
  bpf_loop(rounds, add_round, &sum, 0);
  record(ip->saddr, 3, sum);
  bpf_for_each_map_elem(&samples, visit, NULL, 0);
  total += sum;
  ip->id = sum;
  return XDP_TX;
}

SEC("xdp")
int dispatch(struct xdp_md* ctx) {
  const struct cursor packet = start_of(ctx);
  record(packet.end - packet.at, 4, seed++);
  bpf_tail_call(ctx, &next, calls & 1);
  return XDP_PASS;
}

SEC("xdp")
int last(struct xdp_md* ctx) {
  record(ctx->rx_queue_index, 5, total += weigh(IPPROTO_TCP));
  return XDP_DROP;
}

char LICENSE[] SEC("license") = "GPL";
