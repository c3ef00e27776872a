// Compares a live map with what a manifest says of it. Part of guard.h.
#pragma once

#include <bpf/bpf.h>
#include <bpf/libbpf.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "manifest.h"

// A map does not hold what the object was specialized for.
#define BPFTRIM_DIFFERS 1

// Adds up the entries of one map, or of the inner maps of one.
struct bpftrim_tally {
  const struct bpftrim_map* map;
  int fd;
  // With BPFTRIM_INNER, the size of a key of `fd`, and else zero. Then `key` has room for a whole key.
  __u32 outer_key_size;
  __u8* key;
  __u32 copies;  // Of each value: one, or one for each CPU.
  __u32 stride;
  __u8* value;
  __u32 count;
  __u64 checksum;
};

static inline int bpftrim_is_per_cpu(__u32 type) {
  return type == BPF_MAP_TYPE_PERCPU_HASH || type == BPF_MAP_TYPE_PERCPU_ARRAY || type == BPF_MAP_TYPE_LRU_PERCPU_HASH;
}

static inline int bpftrim_map_info(int fd, struct bpf_map_info* info) {
  __u32 size = sizeof(*info);
  memset(info, 0, size);
  return bpf_obj_get_info_by_fd(fd, info, &size) == 0 ? 0 : -errno;
}

static inline int bpftrim_compare_sizes(const struct bpftrim_tally* tally, int fd) {
  struct bpf_map_info info;
  const struct bpftrim_map* map = tally->map;
  const int status = bpftrim_map_info(fd, &info);
  if (status != 0) return status;
  return info.type == map->type && tally->outer_key_size + info.key_size == map->key_size &&
                 info.value_size == map->value_size
             ? 0
             : BPFTRIM_DIFFERS;
}

// Opens the map that `key` belongs to, in `*fd`. Returns BPFTRIM_DIFFERS if it has other sizes, and -ENOENT if there is
// none. Close it with `bpftrim_leave_map`. An inner map is opened by its id, which needs CAP_SYS_ADMIN.
static inline int bpftrim_enter_map(const struct bpftrim_tally* tally, const __u8* key, int* fd) {
  __u32 id = 0;
  *fd = tally->fd;
  if (tally->outer_key_size == 0) return 0;
  if (bpf_map_lookup_elem(tally->fd, key, &id) != 0) return -errno;
  const int inner = bpf_map_get_fd_by_id(id);
  if (inner < 0) return -errno;
  *fd = inner;
  return bpftrim_compare_sizes(tally, inner);
}

static inline void bpftrim_leave_map(const struct bpftrim_tally* tally, int fd) {
  if (fd != tally->fd) close(fd);
}

// Returns -ENOENT if there is no such entry. A lookup by system call does not refresh an LRU entry.
static inline int bpftrim_tally_entry(struct bpftrim_tally* tally, int fd, const __u8* key) {
  const __u32 size = (tally->map->flags & BPFTRIM_KEYS_ONLY) ? 0 : tally->map->value_size;
  if (bpf_map_lookup_elem(fd, key + tally->outer_key_size, tally->value) != 0) return -errno;
  for (size_t copy = 1; copy < tally->copies; copy++) {
    if (memcmp(tally->value, tally->value + copy * tally->stride, size) != 0) return BPFTRIM_DIFFERS;
  }
  tally->count++;
  tally->checksum += bpftrim_hash(key, tally->map->key_size, tally->value, size);
  return 0;
}

static inline int bpftrim_tally_listed(struct bpftrim_tally* tally, const __u8* key) {
  int fd = -1;
  int status = bpftrim_enter_map(tally, key, &fd);
  if (status == 0) status = bpftrim_tally_entry(tally, fd, key);
  bpftrim_leave_map(tally, fd);
  return status == -ENOENT ? BPFTRIM_DIFFERS : status;
}

// Of the map `fd`, whose key in the outer map starts `tally->key`. A deletion makes the walk start over, so the count
// also ends it. An array of maps lists its empty slots too.
static inline int bpftrim_tally_all(struct bpftrim_tally* tally, int fd) {
  __u8* const key = tally->key + tally->outer_key_size;
  for (const __u8* last = NULL; bpf_map_get_next_key(fd, last, key) == 0; last = key) {
    const int status = bpftrim_tally_entry(tally, fd, tally->key);
    if (status == -ENOENT && tally->map->type == BPF_MAP_TYPE_ARRAY_OF_MAPS) continue;
    if (status != 0) return status == -ENOENT ? BPFTRIM_DIFFERS : status;
    if (tally->count > tally->map->count) return BPFTRIM_DIFFERS;
  }
  return errno == ENOENT ? 0 : -errno;
}

static inline int bpftrim_tally_inner_maps(struct bpftrim_tally* tally) {
  for (const __u8* last = NULL; bpf_map_get_next_key(tally->fd, last, tally->key) == 0; last = tally->key) {
    int fd = -1;
    int status = bpftrim_enter_map(tally, tally->key, &fd);
    if (status == 0) status = bpftrim_tally_all(tally, fd);
    bpftrim_leave_map(tally, fd);
    if (status != 0 && status != -ENOENT) return status;
  }
  return errno == ENOENT ? 0 : -errno;
}

// A program's write to an inner map that is there under two keys would go unseen under the other one. Returns
// BPFTRIM_DIFFERS if there is such a map.
static inline int bpftrim_compare_inner_ids(struct bpftrim_tally* tally) {
  struct bpf_map_info info;
  int status = bpftrim_map_info(tally->fd, &info);
  if (status != 0) return status;
  __u32* const ids = (__u32*)calloc((size_t)info.max_entries + 1, sizeof(__u32));
  if (!ids) return -ENOMEM;
  __u32 count = 0;
  const __u8* last = NULL;
  for (; status == 0 && bpf_map_get_next_key(tally->fd, last, tally->key) == 0; last = tally->key) {
    if (bpf_map_lookup_elem(tally->fd, tally->key, &ids[count]) != 0) {
      status = errno == ENOENT ? 0 : -errno;
      continue;
    }
    for (__u32 i = 0; i < count; i++) status |= ids[i] == ids[count] ? BPFTRIM_DIFFERS : 0;
    if (count++ == info.max_entries) status = BPFTRIM_DIFFERS;
  }
  if (status == 0 && errno != ENOENT) status = -errno;
  free(ids);
  return status;
}

// Arms the guard of each listed entry that is as it was, and counts the others in `*off`.
static inline int bpftrim_arm_entries(struct bpftrim_tally* tally, const __u8* keys, __u8* state, __u32* off) {
  const struct bpftrim_map* map = tally->map;
  const __u8* const after_keys = keys + (size_t)map->count * map->key_size;
  __u32 offset = 0;
  memcpy(&offset, after_keys, sizeof(offset));
  for (size_t i = 0; i < map->count; i++) {
    tally->checksum = 0;
    const int status = bpftrim_tally_listed(tally, keys + i * map->key_size);
    if (status < 0) return status;
    if (status != 0 || memcmp(&tally->checksum, after_keys + sizeof(offset) + i * sizeof(__u64), sizeof(__u64)) != 0) {
      ++*off;
      continue;
    }
    __atomic_store_n(&((struct bpftrim_entry_guard*)(void*)(state + offset))[i].armed, 1, __ATOMIC_SEQ_CST);
  }
  return 0;
}

static inline int bpftrim_tally_map(struct bpftrim_tally* tally, const __u8* keys, __u8* state, __u32* off) {
  const struct bpftrim_map* map = tally->map;
  int status = 0;
  if (!(map->flags & BPFTRIM_LISTED_ONLY)) {
    status = tally->outer_key_size ? bpftrim_tally_inner_maps(tally) : bpftrim_tally_all(tally, tally->fd);
  } else {
    if (tally->outer_key_size) status = bpftrim_compare_inner_ids(tally);
    if (status == 0 && (map->flags & BPFTRIM_ENTRY_GUARDS)) return bpftrim_arm_entries(tally, keys, state, off);
    for (size_t i = 0; status == 0 && i < map->count; i++)
      status = bpftrim_tally_listed(tally, keys + i * map->key_size);
  }
  return status == 0 && (tally->count != map->count || tally->checksum != map->checksum) ? BPFTRIM_DIFFERS : status;
}

// Returns 0 if the map `fd` holds what `map` says, BPFTRIM_DIFFERS if not, or a negative errno value. `tables` is the
// content of BPFTRIM_TABLES. With BPFTRIM_ENTRY_GUARDS it arms those in `state`, and adds to `*off` how many stay off.
static inline int bpftrim_compare(int fd, const struct bpftrim_map* map, const __u8* tables, __u8* state, __u32* off) {
  const int copies = bpftrim_is_per_cpu(map->type) ? libbpf_num_possible_cpus() : 1;
  if (copies < 0) return copies;
  struct bpftrim_tally tally = {map, fd, 0, NULL, (__u32)copies, (map->value_size + 7) / 8 * 8, NULL, 0, 0};
  struct bpf_map_info info;
  int status = (map->flags & BPFTRIM_INNER) ? bpftrim_map_info(fd, &info) : bpftrim_compare_sizes(&tally, fd);
  if (status != 0) return status;
  if (map->flags & BPFTRIM_INNER) {
    const int holds_maps = info.type == BPF_MAP_TYPE_ARRAY_OF_MAPS || info.type == BPF_MAP_TYPE_HASH_OF_MAPS;
    if (!holds_maps || info.key_size >= map->key_size) return BPFTRIM_DIFFERS;
    tally.outer_key_size = info.key_size;
  }
  const size_t room = (size_t)tally.copies * tally.stride;
  tally.value = (__u8*)malloc(room + map->key_size);
  if (!tally.value) return -ENOMEM;
  tally.key = tally.value + room;
  status = bpftrim_tally_map(&tally, tables + map->keys_offset, state, off);
  free(tally.value);
  return status;
}
