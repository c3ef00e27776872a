// Packet parsing that the three XDP programs share.
#pragma once

#include <linux/bpf.h>
#include <linux/if_ether.h>
#include <linux/in.h>
#include <linux/ip.h>
#include <linux/ipv6.h>
#include <linux/tcp.h>
#include <linux/udp.h>
#include <stdbool.h>

// These need the types above.
#include <bpf/bpf_endian.h>
#include <bpf/bpf_helpers.h>

#include "traffic.h"

#define MAX_VLAN_TAGS 2
#define VLAN_ID_MASK 0x0fff
#define IP_DONT_FRAGMENT 0x4000
#define IP_MORE_FRAGMENTS 0x2000
#define IP_FRAGMENT_OFFSET 0x1fff

struct vlan_tag {
  __be16 control;
  __be16 next_type;
};

// The part of a packet that has not been parsed yet.
struct cursor {
  void* at;
  void* end;
};

static __always_inline struct cursor start_of(const struct xdp_md* ctx) {
  return (struct cursor){.at = (void*)(long)ctx->data, .end = (void*)(long)ctx->data_end};
}

// Steps over `size` bytes and returns them, or NULL if the packet ends before they do.
static __always_inline void* take(struct cursor* cursor, __u32 size) {
  void* header = cursor->at;
  if (header + size > cursor->end) return NULL;
  cursor->at = header + size;
  return header;
}

// Steps over the VLAN tags that follow an Ethernet header. `type` becomes the type of the payload, and `vlan` the
// innermost ID. Returns false if a tag is cut short.
static __always_inline bool take_vlan_tags(struct cursor* cursor, __be16* type, __u16* vlan) {
#pragma unroll
  for (int i = 0; i < MAX_VLAN_TAGS; i++) {
    if (*type != bpf_htons(ETH_P_8021Q) && *type != bpf_htons(ETH_P_8021AD)) break;
    const struct vlan_tag* tag = take(cursor, sizeof(*tag));
    if (!tag) return false;
    *vlan = bpf_ntohs(tag->control) & VLAN_ID_MASK;
    *type = tag->next_type;
  }
  return true;
}

// Steps over an IPv4 header with its options.
static __always_inline struct iphdr* take_ipv4(struct cursor* cursor) {
  struct iphdr* ip = take(cursor, sizeof(*ip));
  if (!ip || ip->version != 4) return NULL;
  __u32 size = ip->ihl * 4;
  if (size < sizeof(*ip)) return NULL;
  cursor->at = ip;
  return take(cursor, size) ? ip : NULL;
}

static __always_inline struct ipv6hdr* take_ipv6(struct cursor* cursor) {
  struct ipv6hdr* ip = take(cursor, sizeof(*ip));
  return ip && ip->version == 6 ? ip : NULL;
}

// The checksum of a header without options. It is zero if the `check` field is right.
static __always_inline __sum16 ipv4_checksum(const struct iphdr* ip) {
  __u16 words[sizeof(*ip) / 2];
  __builtin_memcpy(words, ip, sizeof(words));
  __u32 sum = 0;
#pragma unroll
  for (__u32 i = 0; i < sizeof(*ip) / 2; i++) sum += words[i];
  sum = (sum & 0xffff) + (sum >> 16);
  return ~(sum + (sum >> 16));
}

// Adds a packet to one element of a per-CPU array of `struct traffic`.
static __always_inline void count(void* counters, __u32 index, __u64 bytes) {
  struct traffic* traffic = bpf_map_lookup_elem(counters, &index);
  if (!traffic) return;
  traffic->packets++;
  traffic->bytes += bytes;
}
