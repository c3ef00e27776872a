// The router's map keys and values, for its control plane.
#pragma once

#include <linux/types.h>

#include "traffic.h"

#define ROUTER_MAX_NEXT_HOPS 256

enum router_route_kind { ROUTER_UNICAST, ROUTER_LOCAL, ROUTER_BLACKHOLE };

// Indexes `outcomes`.
enum router_outcome {
  ROUTER_FORWARDED,
  ROUTER_TO_HOST,  // Local delivery, and all that needs an ICMP answer or the slow path.
  ROUTER_NO_ROUTE,
  ROUTER_DISCARDED,
  ROUTER_MALFORMED,
  ROUTER_OUTCOMES,
};

// The key of `routes4`.
struct router_prefix4 {
  __u32 length;
  __be32 address;
};

// The key of `routes6`.
struct router_prefix6 {
  __u32 length;
  __be32 address[4];
};

struct router_route {
  __u32 kind;      // enum router_route_kind
  __u32 next_hop;  // Indexes `next_hops`.
};

struct router_next_hop {
  __u32 ifindex;  // Zero while the neighbour is unresolved.
  __u32 mtu;
  __u8 source_mac[6];
  __u8 destination_mac[6];
};
