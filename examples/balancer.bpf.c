// An XDP load balancer for TCP and UDP over IPv4. It wraps each packet for a service in a second IP header and sends it
// back out to a back end, which answers the client directly.

#include "balancer.h"

#include "packet.h"

#define TUNNEL_TTL 64

struct {
  __uint(type, BPF_MAP_TYPE_HASH);
  __uint(max_entries, BALANCER_MAX_SERVICES);
  __type(key, struct balancer_endpoint);
  __type(value, struct balancer_service);
} services SEC(".maps");

struct {
  __uint(type, BPF_MAP_TYPE_ARRAY);
  __uint(max_entries, BALANCER_MAX_BACKENDS);
  __type(key, __u32);
  __type(value, struct balancer_backend);
} backends SEC(".maps");

struct {
  __uint(type, BPF_MAP_TYPE_LRU_HASH);
  __uint(max_entries, 65536);
  __type(key, struct balancer_flow);
  __type(value, __u32);
} connections SEC(".maps");

struct {
  __uint(type, BPF_MAP_TYPE_ARRAY);
  __uint(max_entries, 1);
  __type(key, __u32);
  __type(value, struct balancer_settings);
} settings SEC(".maps");

struct {
  __uint(type, BPF_MAP_TYPE_PERCPU_ARRAY);
  __uint(max_entries, BALANCER_MAX_SERVICES);
  __type(key, __u32);
  __type(value, struct traffic);
} service_traffic SEC(".maps");

static __always_inline __u32 stir(__u32 hash, __u32 word) {
  hash = (hash ^ word) * 0x9e3779b1;
  return hash << 15 | hash >> 17;
}

static __always_inline __u32 flow_hash(const struct balancer_flow* flow, __u32 seed, bool client_only) {
  __u32 hash = stir(seed, bpf_ntohl(flow->client));
  hash = stir(hash, bpf_ntohl(flow->service));
  if (!client_only) hash = stir(hash, (__u32)bpf_ntohs(flow->client_port) << 16 | bpf_ntohs(flow->service_port));
  return stir(hash, flow->protocol);
}

static __always_inline const struct balancer_service* find_service(const struct balancer_flow* flow) {
  struct balancer_endpoint key = {.address = flow->service, .port = flow->service_port, .protocol = flow->protocol};
  const struct balancer_service* service = bpf_map_lookup_elem(&services, &key);
  if (service) return service;
  key.port = 0;
  return bpf_map_lookup_elem(&services, &key);
}

static __always_inline __be32 backend_address(__u32 index) {
  const struct balancer_backend* backend = bpf_map_lookup_elem(&backends, &index);
  return backend ? backend->address : 0;
}

// A known flow stays with its back end for as long as that one serves. Returns zero if there is none to choose.
static __always_inline __be32 choose_backend(const struct balancer_service* service, const struct balancer_flow* flow,
                                             bool is_new, __u32 seed) {
  bool remembers = !(service->flags & BALANCER_STATELESS);
  if (remembers && !is_new) {
    const __u32* known = bpf_map_lookup_elem(&connections, flow);
    __be32 address = known ? backend_address(*known) : 0;
    if (address) return address;
  }

  __u32 choices = service->backend_count;
  if (!choices) return 0;
  __u32 index = service->first_backend + flow_hash(flow, seed, service->flags & BALANCER_STICKY_CLIENTS) % choices;
  __be32 address = backend_address(index);
  if (address && remembers) bpf_map_update_elem(&connections, flow, &index, BPF_ANY);
  return address;
}

static __always_inline int encapsulate(struct xdp_md* ctx, const struct balancer_settings* local, __be32 backend) {
  if (bpf_xdp_adjust_head(ctx, -(int)sizeof(struct iphdr))) return XDP_DROP;

  struct cursor cursor = start_of(ctx);
  struct ethhdr* ethernet = cursor.at;
  const struct ethhdr* old_ethernet = cursor.at + sizeof(struct iphdr);
  struct iphdr* outer = (void*)(ethernet + 1);
  const struct iphdr* inner = outer + 1;
  if ((void*)(inner + 1) > cursor.end) return XDP_DROP;

  // The outer header overwrites the old Ethernet header, so this comes first.
  __builtin_memcpy(ethernet->h_source, old_ethernet->h_dest, ETH_ALEN);
  __builtin_memcpy(ethernet->h_dest, local->gateway_mac, ETH_ALEN);
  ethernet->h_proto = bpf_htons(ETH_P_IP);

  outer->version = 4;
  outer->ihl = sizeof(*outer) / 4;
  outer->tos = inner->tos;
  outer->tot_len = bpf_htons(bpf_ntohs(inner->tot_len) + sizeof(*outer));
  outer->id = 0;
  outer->frag_off = bpf_htons(IP_DONT_FRAGMENT);
  outer->ttl = TUNNEL_TTL;
  outer->protocol = IPPROTO_IPIP;
  outer->check = 0;
  outer->saddr = local->tunnel_source;
  outer->daddr = backend;
  outer->check = ipv4_checksum(outer);
  return XDP_TX;
}

SEC("xdp")
int balancer(struct xdp_md* ctx) {
  struct cursor cursor = start_of(ctx);
  const struct ethhdr* ethernet = take(&cursor, sizeof(*ethernet));
  if (!ethernet || ethernet->h_proto != bpf_htons(ETH_P_IP)) return XDP_PASS;
  const struct iphdr* ip = take_ipv4(&cursor);
  if (!ip) return XDP_DROP;
  if (ip->frag_off & bpf_htons(IP_MORE_FRAGMENTS | IP_FRAGMENT_OFFSET)) return XDP_PASS;

  struct balancer_flow flow = {.client = ip->saddr, .service = ip->daddr, .protocol = ip->protocol};
  bool is_new = false;
  if (flow.protocol == IPPROTO_TCP) {
    const struct tcphdr* tcp = take(&cursor, sizeof(*tcp));
    if (!tcp) return XDP_DROP;
    flow.client_port = tcp->source;
    flow.service_port = tcp->dest;
    is_new = tcp->syn && !tcp->ack;
  } else if (flow.protocol == IPPROTO_UDP) {
    const struct udphdr* udp = take(&cursor, sizeof(*udp));
    if (!udp) return XDP_DROP;
    flow.client_port = udp->source;
    flow.service_port = udp->dest;
  } else {
    return XDP_PASS;
  }

  const struct balancer_service* service = find_service(&flow);
  if (!service) return XDP_PASS;

  __u32 zero = 0;
  const struct balancer_settings* local = bpf_map_lookup_elem(&settings, &zero);
  __u32 length = bpf_ntohs(ip->tot_len);
  if (!local || length + sizeof(struct iphdr) > local->mtu) return XDP_DROP;

  __be32 backend = choose_backend(service, &flow, is_new, local->hash_seed);
  if (!backend) return XDP_DROP;
  count(&service_traffic, service->counter, length);
  return encapsulate(ctx, local, backend);
}

char LICENSE[] SEC("license") = "Dual MIT/GPL";
