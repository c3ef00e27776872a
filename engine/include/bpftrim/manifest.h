// What a specialized object tells its control plane. It has up to three sections of its own, which loaders turn into
// arrays of one element. All numbers are little-endian.
#pragma once

#include <linux/types.h>

// Read-only. Starts with a `struct bpftrim_manifest`, and goes on with the tables that the programs look up.
#define BPFTRIM_TABLES ".rodata.bpftrim"
// The guard, a __u32. The specialized code runs only while it equals `version`. It starts as zero.
#define BPFTRIM_GUARD ".data.bpftrim"
// The guards of maps that programs write, the marks and the gates of the samplers. It starts as zeros.
#define BPFTRIM_STATE ".data.bpfsites"
// A per-CPU array, in an object that samples its keys.
#define BPFTRIM_SAMPLES "bpftrim_samples"

// Format 1 has only the first three flags, and is written wherever those suffice.
#define BPFTRIM_MANIFEST_FORMAT 2
// Only the keys count. The values are read from the map.
#define BPFTRIM_KEYS_ONLY 1
// Only the listed keys count. Programs write this map, and it has a site guard.
#define BPFTRIM_LISTED_ONLY 2
// The user said that it never changes, and no guard covers it.
#define BPFTRIM_FROZEN 4
// With BPFTRIM_LISTED_ONLY: no program writes the map, and it has no site guard.
#define BPFTRIM_UNWRITTEN 8
// With BPFTRIM_LISTED_ONLY: each listed key has a guard of its own. The keys are followed by a __u32, the offset in
// BPFTRIM_STATE of `count` times `struct bpftrim_entry_guard`, and by a __u64 for each key, its entry's `bpftrim_hash`.
#define BPFTRIM_ENTRY_GUARDS 16
// It stands for the inner maps of the named map. Each key is one of that map, followed by one of the inner map.
#define BPFTRIM_INNER 32
// It is a map of maps, whose values do not count.
#define BPFTRIM_OUTER 64

// Followed by `map_count` times `struct bpftrim_map`.
struct bpftrim_manifest {
  __u32 format;
  __u32 version;  // Below 2^31. Zero if nothing needs the guard.
  __u32 map_count;
  __u32 marks_offset;  // In BPFTRIM_STATE, bytes that belong to single entries. Arming sets them to zero.
  __u32 marks_size;
  __u32 reserved;
};

// What the code takes a map to hold.
struct bpftrim_map {
  __u64 checksum;     // The sum of `bpftrim_hash` over the entries that count.
  __u32 count;        // Of those entries. An array has all of its elements.
  __u32 flags;        // BPFTRIM_KEYS_ONLY and so on
  __u32 name_offset;  // In BPFTRIM_TABLES, of a C string.
  __u32 keys_offset;  // With BPFTRIM_LISTED_ONLY: in BPFTRIM_TABLES, of `count` keys in a row.
  __u32 site_guard;   // With BPFTRIM_LISTED_ONLY: in BPFTRIM_STATE, of a `struct bpftrim_site_guard`.
  __u32 type;
  __u32 key_size;
  __u32 value_size;
};

// Holds while both are 1. A program clears `clean` before it updates the map or deletes from it.
struct bpftrim_site_guard {
  __u8 clean;
  __u8 armed;
};

// Holds while `cleared` is 0 and `armed` is 1. A program sets `cleared` before it writes the entry. In an LRU map it
// also holds only until `expiry` insertions have begun.
struct bpftrim_entry_guard {
  __u8 cleared;
  __u8 armed;
  __u8 padding[6];
  __u64 expiry;
};

// Of an LRU map with entry guards. Only programs read and write it.
struct bpftrim_insertions {
  __u64 begun;
  __u64 ended;
  __u64 rest_of_cache_line[6];
};

static inline __u64 bpftrim_stir(__u64 hash, const __u8* bytes, __u32 size) {
  for (__u32 i = 0; i < size; i++) {
    hash = (hash ^ bytes[i]) * 0x9e3779b97f4a7c15ULL;
    hash ^= hash >> 29;
  }
  return hash;
}

// Of one entry. With BPFTRIM_KEYS_ONLY, `value_size` is zero. A per-CPU entry must have one value on all CPUs.
static inline __u64 bpftrim_hash(const __u8* key, __u32 key_size, const __u8* value, __u32 value_size) {
  return bpftrim_stir(bpftrim_stir(0x2545f4914f6cdd1dULL, key, key_size), value, value_size) * 0xbf58476d1ce4e5b9ULL;
}
