// The NAT's map keys and values, for its control plane.
#pragma once

#include <linux/types.h>

#include "../traffic.h"

#define NAT_MAX_FLOWS 4096

// Indexes `outcomes`.
enum nat_outcome {
  NAT_OUTBOUND,
  NAT_INBOUND,
  NAT_UNTOUCHED,
  NAT_NO_PORT,
  NAT_MALFORMED,
  NAT_OUTCOMES,
};

// The key of `outbound` and `inbound`: a packet as it arrives.
struct nat_flow {
  __be32 source;
  __be32 destination;
  __be16 source_port;
  __be16 destination_port;
  __u8 protocol;
  __u8 padding[3];
};

// Their value: the new source of an outbound packet, or the new destination of an inbound one.
struct nat_endpoint {
  __be32 address;
  __be16 port;
  __u16 padding;
};

// The only element of `settings`.
struct nat_settings {
  __be32 inside_network;
  __be32 inside_mask;
  __be32 public_address;
  __u16 first_port;
  __u16 port_count;
};
