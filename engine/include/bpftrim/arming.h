// The steps of arming. Part of guard.h, which says why they are sound.
#pragma once

#include <linux/membarrier.h>
#include <sys/mman.h>
#include <sys/random.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "contents.h"

#ifndef __cplusplus
extern long syscall(long, ...);  // Strict ISO modes hide it.
#endif

// An update came while arming. Arm again.
#define BPFTRIM_OVERTAKEN 2
// A map that was declared frozen differs. No guard covers it, so the programs answer wrongly.
#define BPFTRIM_FROZEN_DIFFERS 3

// Any number of threads may use one.
struct bpftrim_guard {
  __u32* word;  // Null if there is no guard.
};

// Maps the one element of an array into memory. Fails with -EOPNOTSUPP if the loader did not allow for that.
static inline int bpftrim_map_into_memory(int fd, void** memory, __u32* size) {
  struct bpf_map_info info;
  const int status = bpftrim_map_info(fd, &info);
  if (status != 0) return status;
  if (info.type != BPF_MAP_TYPE_ARRAY || info.max_entries != 1) return -EINVAL;
  if (!(info.map_flags & BPF_F_MMAPABLE)) return -EOPNOTSUPP;
  void* mapped = mmap(NULL, info.value_size, PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);
  if (mapped == MAP_FAILED) return -errno;
  *memory = mapped;
  *size = info.value_size;
  return 0;
}

// `fd` is the map BPFTRIM_GUARD, and may be closed afterwards.
static inline int bpftrim_guard_open_fd(struct bpftrim_guard* guard, int fd) {
  void* memory = NULL;
  __u32 size = 0;
  int status = bpftrim_map_into_memory(fd, &memory, &size);
  if (status == 0 && size != sizeof(*guard->word)) {
    munmap(memory, size);
    status = -EINVAL;
  }
  guard->word = status == 0 ? (__u32*)memory : NULL;
  return status;
}

static inline void bpftrim_guard_close(struct bpftrim_guard* guard) {
  if (guard->word) munmap(guard->word, sizeof(*guard->word));
  guard->word = NULL;
}

// The kernel waits for running programs in an update of a map of maps.
static inline int bpftrim_wait_in_update(void) {
  const int inner = bpf_map_create(BPF_MAP_TYPE_ARRAY, NULL, 4, 4, 1, NULL);
  if (inner < 0) return inner;
  struct bpf_map_create_opts options;
  memset(&options, 0, sizeof(options));
  options.sz = sizeof(options);
  options.inner_map_fd = (__u32)inner;
  const int outer = bpf_map_create(BPF_MAP_TYPE_ARRAY_OF_MAPS, NULL, 4, 4, 1, &options);
  const __u32 key = 0;
  const int status = outer < 0 ? outer : bpf_map_update_elem(outer, &key, &inner, BPF_ANY);
  if (outer >= 0) close(outer);
  close(inner);
  return status;
}

// Returns when all runs of programs that have begun have ended: an RCU grace period, some milliseconds. With nohz_full
// the kernel refuses the first way.
static inline int bpftrim_wait_for_programs(void) {
  return syscall(SYS_membarrier, MEMBARRIER_CMD_GLOBAL, 0, 0) == 0 ? 0 : bpftrim_wait_in_update();
}

// Where the maps of a loaded object are.
struct bpftrim_maps {
  // Returns a descriptor that stays the callee's, -ENOENT if there is no such map, or another negative errno value.
  int (*find)(const void* context, const char* name);
  const void* context;
};

struct bpftrim_outcome {
  // The map that differs or that an error is about. With success, the last one of which copied entries had changed, or
  // empty.
  char map[128];
  // Programs had changed the copied entries of this many maps. The rest of the specialized code is on.
  __u32 site_guards_off;
  // Where each entry has a guard of its own, only so many changed entries are off, and not their whole maps.
  __u32 entry_guards_off;
};

// The state of one arming.
struct bpftrim_arming {
  const struct bpftrim_maps* maps;
  struct bpftrim_outcome* outcome;
  __u8* tables;
  __u32 tables_size;
  const struct bpftrim_manifest* manifest;
  const struct bpftrim_map* list;
  __u8* state;
  __u32 state_size;
  struct bpftrim_guard guard;
};

static inline void bpftrim_name_map(struct bpftrim_arming* arming, const char* name) {
  strncpy(arming->outcome->map, name, sizeof(arming->outcome->map) - 1);
}

static inline int bpftrim_find_map(struct bpftrim_arming* arming, const char* name) {
  bpftrim_name_map(arming, name);
  return arming->maps->find(arming->maps->context, name);
}

static inline int bpftrim_read_manifest(struct bpftrim_arming* arming, int fd) {
  struct bpf_map_info info;
  const __u32 key = 0;
  const int status = bpftrim_map_info(fd, &info);
  if (status != 0) return status;
  if (info.type != BPF_MAP_TYPE_ARRAY || info.value_size < sizeof(struct bpftrim_manifest)) return -EPROTO;
  arming->tables = (__u8*)calloc((size_t)info.value_size + 1, 1);  // The last byte ends any name.
  if (!arming->tables) return -ENOMEM;
  if (bpf_map_lookup_elem(fd, &key, arming->tables) != 0) return -errno;
  arming->tables_size = info.value_size;
  arming->manifest = (const struct bpftrim_manifest*)(const void*)arming->tables;
  arming->list = (const struct bpftrim_map*)(const void*)(arming->manifest + 1);
  const size_t room = (info.value_size - sizeof(struct bpftrim_manifest)) / sizeof(struct bpftrim_map);
  const __u32 format = arming->manifest->format;
  return format != 0 && format <= BPFTRIM_MANIFEST_FORMAT && arming->manifest->map_count <= room ? 0 : -EPROTO;
}

static inline int bpftrim_has_site_guard(const struct bpftrim_map* map) {
  return (map->flags & (BPFTRIM_LISTED_ONLY | BPFTRIM_UNWRITTEN)) == BPFTRIM_LISTED_ONLY;
}

// Entry guards must lie among the marks. `after_keys` is an offset in the tables.
static inline int bpftrim_has_room_for_guards(const struct bpftrim_arming* arming, __u32 count, __u64 after_keys) {
  const struct bpftrim_manifest* manifest = arming->manifest;
  __u32 offset = 0;
  if (after_keys + sizeof(offset) + count * sizeof(__u64) > arming->tables_size) return 0;
  memcpy(&offset, arming->tables + after_keys, sizeof(offset));
  return offset >= manifest->marks_offset &&
         offset - manifest->marks_offset + count * sizeof(struct bpftrim_entry_guard) <= manifest->marks_size;
}

// Finds the guard and the state where the manifest needs them, and checks its offsets.
static inline int bpftrim_prepare(struct bpftrim_arming* arming) {
  const struct bpftrim_manifest* manifest = arming->manifest;
  __u64 needed = manifest->marks_size ? (__u64)manifest->marks_offset + manifest->marks_size : 0;
  for (const struct bpftrim_map* map = arming->list; map < arming->list + manifest->map_count; map++) {
    if (map->name_offset >= arming->tables_size) return -EPROTO;
    if (!(map->flags & BPFTRIM_LISTED_ONLY)) continue;
    const __u64 after_keys = map->keys_offset + (__u64)map->count * map->key_size;
    if (after_keys > arming->tables_size) return -EPROTO;
    if ((map->flags & BPFTRIM_ENTRY_GUARDS) && !bpftrim_has_room_for_guards(arming, map->count, after_keys))
      return -EPROTO;
    if (!bpftrim_has_site_guard(map)) continue;
    const __u64 end = (__u64)map->site_guard + sizeof(struct bpftrim_site_guard);
    if (end > needed) needed = end;
  }
  if (needed != 0) {
    void* memory = NULL;
    const int fd = bpftrim_find_map(arming, BPFTRIM_STATE);
    const int status = fd < 0 ? fd : bpftrim_map_into_memory(fd, &memory, &arming->state_size);
    if (status != 0) return status;
    arming->state = (__u8*)memory;
    if (needed > arming->state_size) return -EPROTO;
  }
  if (manifest->version == 0) return 0;
  const int fd = bpftrim_find_map(arming, BPFTRIM_GUARD);
  return fd < 0 ? fd : bpftrim_guard_open_fd(&arming->guard, fd);
}

static inline struct bpftrim_site_guard* bpftrim_site_guard_of(struct bpftrim_arming* arming,
                                                               const struct bpftrim_map* map) {
  return (struct bpftrim_site_guard*)(arming->state + map->site_guard);
}

// The first wait ends the runs that found the guard on. The second ends those that cleared a guard before it was reset
// here, and have yet to write. Any later write clears it again.
static inline int bpftrim_reset_site_guards(struct bpftrim_arming* arming) {
  if (!arming->state) return 0;
  int status = bpftrim_wait_for_programs();
  if (status != 0) return status;
  for (const struct bpftrim_map* map = arming->list; map < arming->list + arming->manifest->map_count; map++) {
    if (!bpftrim_has_site_guard(map)) continue;
    __atomic_store_n(&bpftrim_site_guard_of(arming, map)->armed, 0, __ATOMIC_SEQ_CST);
    __atomic_store_n(&bpftrim_site_guard_of(arming, map)->clean, 1, __ATOMIC_SEQ_CST);
  }
  if (arming->manifest->marks_size)
    memset(arming->state + arming->manifest->marks_offset, 0, arming->manifest->marks_size);
  return bpftrim_wait_for_programs();
}

// Of the frozen maps, or of the others.
static inline int bpftrim_compare_maps(struct bpftrim_arming* arming, __u32 frozen) {
  const char* unarmed = "";
  for (const struct bpftrim_map* map = arming->list; map < arming->list + arming->manifest->map_count; map++) {
    if ((map->flags & BPFTRIM_FROZEN) != frozen) continue;
    const char* name = (const char*)arming->tables + map->name_offset;
    const int fd = bpftrim_find_map(arming, name);
    __u32 changed = 0;
    const int status = fd < 0 ? fd : bpftrim_compare(fd, map, arming->tables, arming->state, &changed);
    if (status < 0) return status;
    if (!bpftrim_has_site_guard(map)) {
      if (status != 0) return frozen ? BPFTRIM_FROZEN_DIFFERS : BPFTRIM_DIFFERS;
      continue;
    }
    if (status == 0) __atomic_store_n(&bpftrim_site_guard_of(arming, map)->armed, 1, __ATOMIC_SEQ_CST);
    if (status == 0 && changed == 0) continue;
    unarmed = name;
    arming->outcome->site_guards_off++;
    arming->outcome->entry_guards_off += changed;
  }
  bpftrim_name_map(arming, unarmed);
  return 0;
}

// The first half of arming, for callers that have checks of their own to make before the second. It turns the
// specialized code off, and returns the token.
static inline __u32 bpftrim_begin_arming(const struct bpftrim_guard* guard) {
  __u32 token = 0;
  if (getrandom(&token, sizeof(token), GRND_NONBLOCK) < 0) token = (__u32)syscall(SYS_gettid);
  token |= 1U << 31;
  if (guard->word) __atomic_exchange_n(guard->word, token, __ATOMIC_SEQ_CST);
  return token;
}

static inline int bpftrim_run_arming(struct bpftrim_arming* arming, __u32 token) {
  if (token == 0) token = bpftrim_begin_arming(&arming->guard);
  int status = bpftrim_compare_maps(arming, BPFTRIM_FROZEN);
  if (status == 0) status = bpftrim_reset_site_guards(arming);
  if (status == 0) status = bpftrim_compare_maps(arming, 0);
  if (!arming->guard.word) return status;
  const __u32 next = status == 0 ? arming->manifest->version : 0;
  const int is_undisturbed =
      __atomic_compare_exchange_n(arming->guard.word, &token, next, 0, __ATOMIC_SEQ_CST, __ATOMIC_SEQ_CST);
  return status == 0 && !is_undisturbed ? BPFTRIM_OVERTAKEN : status;
}

// As `bpftrim_arm`, for maps from anywhere. `token` is zero, or what `bpftrim_begin_arming` returned.
static inline int bpftrim_arm_maps(const struct bpftrim_maps* maps, __u32 token, struct bpftrim_outcome* outcome) {
  struct bpftrim_outcome unused;
  struct bpftrim_arming arming;
  memset(&arming, 0, sizeof(arming));
  arming.maps = maps;
  arming.outcome = outcome ? outcome : &unused;
  memset(arming.outcome, 0, sizeof(*arming.outcome));

  const int tables = maps->find(maps->context, BPFTRIM_TABLES);
  if (tables == -ENOENT) return 0;
  bpftrim_name_map(&arming, BPFTRIM_TABLES);
  int status = tables < 0 ? tables : bpftrim_read_manifest(&arming, tables);
  if (status == 0) status = bpftrim_prepare(&arming);
  if (status == 0) status = bpftrim_run_arming(&arming, token);
  bpftrim_guard_close(&arming.guard);
  if (arming.state) munmap(arming.state, arming.state_size);
  free(arming.tables);
  return status;
}
