// The firewall's map keys and values, for its control plane. IPv4 addresses are stored as ::ffff:a.b.c.d.
#pragma once

#include <linux/types.h>

#include "traffic.h"

#define FIREWALL_MAX_RULES 4096

enum firewall_action { FIREWALL_ALLOW, FIREWALL_DENY };

// Indexes `outcomes`.
enum firewall_outcome {
  FIREWALL_ALLOWED,
  FIREWALL_DENIED,
  FIREWALL_BLOCKED,
  FIREWALL_MALFORMED,
  FIREWALL_NOT_IP,
  FIREWALL_OUTCOMES,
};

// The key of `blocklist`, whose value is a __u8 that is not read. An IPv4 /24 has the length 120.
struct firewall_prefix {
  __u32 length;
  __be32 address[4];
};

// The key of `rules`. A packet is looked up as it is, then with a zero source, then with a zero destination as well.
struct firewall_match {
  __be32 source[4];
  __be32 destination[4];
  __u16 vlan;   // Zero if untagged.
  __be16 port;  // The destination port of TCP and UDP. Zero for other protocols and for fragments after the first.
  __u8 protocol;
  __u8 padding[3];
};

struct firewall_rule {
  __u32 action;   // enum firewall_action
  __u32 counter;  // Indexes `rule_hits`.
};

// The only element of `settings`.
struct firewall_settings {
  __u8 default_action;  // enum firewall_action
  __u8 deny_fragments;
};
