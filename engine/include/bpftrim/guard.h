// What a control plane needs for a specialized object, over libbpf, in C or C++. docs/specialize.md is the manual.
//
//   struct bpftrim_guard guard;
//   bpftrim_guard_open(&guard, object);                      // after loading
//   bpftrim_update_elem(&guard, map, &key, &value, BPF_ANY);  // in place of bpf_map_update_elem
//   bpftrim_arm(object, NULL);                               // once the maps are filled
//
// With an object that is not specialized, updates are plain updates and the rest does nothing. Functions return 0 or a
// negative errno value, unless they say more.
//
// Why no packet that starts after an update has returned meets stale code: a writer clears the guard, writes, and
// clears it again. Arming puts a token of its own into the guard, compares the maps, and exchanges that token for the
// version. If the second clearing comes before the token, the comparison sees the write. If it comes before the
// exchange, that fails. If it comes later, it turns the guard off, and the update has not yet returned.
#pragma once

#include "arming.h"

// Of a loaded object.
static inline int bpftrim_guard_open(struct bpftrim_guard* guard, const struct bpf_object* object) {
  const struct bpf_map* map = bpf_object__find_map_by_name(object, BPFTRIM_GUARD);
  guard->word = NULL;
  return map ? bpftrim_guard_open_fd(guard, bpf_map__fd(map)) : 0;
}

// Returns the descriptor of a new guard map.
static inline int bpftrim_guard_create(void) {
  struct bpf_map_create_opts options;
  memset(&options, 0, sizeof(options));
  options.sz = sizeof(options);
  options.map_flags = BPF_F_MMAPABLE;
  return bpf_map_create(BPF_MAP_TYPE_ARRAY, BPFTRIM_GUARD, sizeof(__u32), sizeof(__u32), 1, &options);
}

// Returns the descriptor of the guard map that is pinned at `path`. It makes one if there is none, so that a control
// plane and `bpftrim watch --guard` may start in either order.
static inline int bpftrim_guard_pin(const char* path) {
  int fd = bpf_obj_get(path);
  if (fd != -ENOENT) return fd;
  fd = bpftrim_guard_create();
  if (fd < 0) return fd;
  const int status = bpf_obj_pin(fd, path);
  if (status == 0) return fd;
  close(fd);
  return status == -EEXIST ? bpf_obj_get(path) : status;
}

// Turns the specialized code off. Call it before and after any write that is not made by the two functions below,
// such as a batch or a store into mapped memory. It waits only if the guard was not off already.
static inline int bpftrim_invalidate(const struct bpftrim_guard* guard) {
  return guard->word && __atomic_exchange_n(guard->word, 0, __ATOMIC_SEQ_CST) != 0 ? bpftrim_wait_for_programs() : 0;
}

// Leaves the write's outcome in `errno` too, as libbpf does.
static inline int bpftrim_end_write(const struct bpftrim_guard* guard, int status) {
  if (guard->word) __atomic_store_n(guard->word, 0, __ATOMIC_SEQ_CST);
  if (status < 0) errno = -status;
  return status;
}

static inline int bpftrim_update_elem(const struct bpftrim_guard* guard, int fd, const void* key, const void* value,
                                      __u64 flags) {
  const int status = bpftrim_invalidate(guard);
  return bpftrim_end_write(guard, status != 0 ? status : bpf_map_update_elem(fd, key, value, flags));
}

static inline int bpftrim_delete_elem(const struct bpftrim_guard* guard, int fd, const void* key) {
  const int status = bpftrim_invalidate(guard);
  return bpftrim_end_write(guard, status != 0 ? status : bpf_map_delete_elem(fd, key));
}

static inline int bpftrim_find_in_object(const void* object, const char* name) {
  const struct bpf_map* map = bpf_object__find_map_by_name((const struct bpf_object*)object, name);
  return map ? bpf_map__fd(map) : -ENOENT;
}

// Turns the specialized code of a loaded object on, if its maps hold what it was specialized for. Otherwise it leaves
// it off, and returns BPFTRIM_DIFFERS, BPFTRIM_FROZEN_DIFFERS, BPFTRIM_OVERTAKEN or a negative errno value. `outcome`
// may be null. Updates may run meanwhile, but no second arming of the same object.
static inline int bpftrim_arm(const struct bpf_object* object, struct bpftrim_outcome* outcome) {
  const struct bpftrim_maps maps = {bpftrim_find_in_object, object};
  return bpftrim_arm_maps(&maps, 0, outcome);
}
