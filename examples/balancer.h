// The load balancer's map keys and values, for its control plane.
#pragma once

#include <linux/types.h>

#include "traffic.h"

#define BALANCER_MAX_SERVICES 256
#define BALANCER_MAX_BACKENDS 4096

enum balancer_service_flag {
  BALANCER_STICKY_CLIENTS = 1,  // All flows of one client go to one back end.
  BALANCER_STATELESS = 2,       // Flows are not remembered, and so move when the back ends change.
};

// The key of `services`. A service with port zero takes all ports that no other service has.
struct balancer_endpoint {
  __be32 address;
  __be16 port;
  __u8 protocol;
  __u8 padding;
};

// A service owns `backend_count` consecutive elements of `backends`.
struct balancer_service {
  __u32 first_backend;
  __u32 backend_count;
  __u32 flags;    // enum balancer_service_flag
  __u32 counter;  // Indexes `service_traffic`.
};

struct balancer_backend {
  __be32 address;  // Zero once the back end is withdrawn.
};

// The key of `connections`, whose value is a __u32 that indexes `backends`.
struct balancer_flow {
  __be32 client;
  __be32 service;
  __be16 client_port;
  __be16 service_port;
  __u8 protocol;
  __u8 padding[3];
};

// The only element of `settings`.
struct balancer_settings {
  __be32 tunnel_source;
  __u32 hash_seed;  // The same on all balancers of a site, so that they choose alike.
  __u8 gateway_mac[6];
  __u16 mtu;
};
