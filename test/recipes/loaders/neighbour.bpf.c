// Linked in front of an object, so that the object's functions no longer start their sections.

#include "../../../examples/packet.h"

static __noinline int verdict_for(__u32 queue) { return queue > 3 ? XDP_DROP : XDP_PASS; }

SEC("xdp")
int neighbour(struct xdp_md* ctx) { return verdict_for(ctx->rx_queue_index); }
