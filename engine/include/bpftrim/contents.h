// Compares a live map with what a manifest says of it. Part of guard.h.
#pragma once

#include <bpf/bpf.h>
#include <bpf/libbpf.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "manifest.h"

// A map does not hold what the object was specialized for.
#define BPFTRIM_DIFFERS 1

// Adds up the entries of one map.
struct bpftrim_tally {
  const struct bpftrim_map* map;
  int fd;
  __u32 copies;  // Of each value: one, or one for each CPU.
  __u32 stride;
  __u8* value;
  __u64 checksum;
};

static inline int bpftrim_is_per_cpu(__u32 type) {
  return type == BPF_MAP_TYPE_PERCPU_HASH || type == BPF_MAP_TYPE_PERCPU_ARRAY || type == BPF_MAP_TYPE_LRU_PERCPU_HASH;
}

// A lookup by system call does not refresh an LRU entry.
static inline int bpftrim_tally_entry(struct bpftrim_tally* tally, const __u8* key) {
  const __u32 size = (tally->map->flags & BPFTRIM_KEYS_ONLY) ? 0 : tally->map->value_size;
  if (bpf_map_lookup_elem(tally->fd, key, tally->value) != 0) return errno == ENOENT ? BPFTRIM_DIFFERS : -errno;
  for (size_t copy = 1; copy < tally->copies; copy++) {
    if (memcmp(tally->value, tally->value + copy * tally->stride, size) != 0) return BPFTRIM_DIFFERS;
  }
  tally->checksum += bpftrim_hash(key, tally->map->key_size, tally->value, size);
  return 0;
}

static inline int bpftrim_tally_listed(struct bpftrim_tally* tally, const __u8* keys) {
  int status = 0;
  for (size_t i = 0; status == 0 && i < tally->map->count; i++) {
    status = bpftrim_tally_entry(tally, keys + i * tally->map->key_size);
  }
  return status;
}

// `key` has room for one. A deletion makes the walk start over, so the count also ends it.
static inline int bpftrim_tally_all(struct bpftrim_tally* tally, __u8* key) {
  __u32 count = 0;
  for (; bpf_map_get_next_key(tally->fd, count ? key : NULL, key) == 0; count++) {
    const int status = count < tally->map->count ? bpftrim_tally_entry(tally, key) : BPFTRIM_DIFFERS;
    if (status != 0) return status;
  }
  if (errno != ENOENT) return -errno;
  return count == tally->map->count ? 0 : BPFTRIM_DIFFERS;
}

static inline int bpftrim_map_info(int fd, struct bpf_map_info* info) {
  __u32 size = sizeof(*info);
  memset(info, 0, size);
  return bpf_obj_get_info_by_fd(fd, info, &size) == 0 ? 0 : -errno;
}

// Returns 0 if the map `fd` holds what `map` says, BPFTRIM_DIFFERS if not, or a negative errno value. `tables` is the
// content of BPFTRIM_TABLES.
static inline int bpftrim_compare(int fd, const struct bpftrim_map* map, const __u8* tables) {
  struct bpf_map_info info;
  int status = bpftrim_map_info(fd, &info);
  if (status != 0) return status;
  if (info.type != map->type || info.key_size != map->key_size || info.value_size != map->value_size) {
    return BPFTRIM_DIFFERS;
  }
  const int copies = bpftrim_is_per_cpu(map->type) ? libbpf_num_possible_cpus() : 1;
  if (copies < 0) return copies;

  struct bpftrim_tally tally = {map, fd, (__u32)copies, (map->value_size + 7) / 8 * 8, NULL, 0};
  const size_t room = (size_t)tally.copies * tally.stride;
  tally.value = (__u8*)malloc(room + map->key_size);
  if (!tally.value) return -ENOMEM;
  status = (map->flags & BPFTRIM_LISTED_ONLY) ? bpftrim_tally_listed(&tally, tables + map->keys_offset)
                                              : bpftrim_tally_all(&tally, tally.value + room);
  free(tally.value);
  return status == 0 && tally.checksum != map->checksum ? BPFTRIM_DIFFERS : status;
}
