// What every case may use. It includes nothing, so that a case compiles in a moment, and with any compiler.
#pragma once

typedef unsigned char u8;
typedef unsigned short u16;
typedef unsigned int u32;
typedef unsigned long long u64;

#define SEC(name) __attribute__((section(name), used))
#define NOINLINE __attribute__((noinline))
#define TAG(text) __attribute__((btf_decl_tag(text)))
#define RELOCATED __attribute__((preserve_access_index))
#define TYPED_MAP(name, value_type) \
  struct {                          \
    int (*type)[ARRAY];             \
    int (*max_entries)[1];          \
    u32* key;                       \
    value_type* value;              \
  } name SEC(".maps")
#define HELPER(id, type, name, ...) static type (*const name)(__VA_ARGS__) = (void*)id
#define MAP(name, kind, key_bytes, entries) \
  struct {                                  \
    int (*type)[kind];                      \
    int (*key_size)[key_bytes];             \
    int (*value_size)[8];                   \
    int (*max_entries)[entries];            \
  } name SEC(".maps")

enum { HASH = 1, ARRAY = 2, PROG_ARRAY = 3, PERCPU_HASH = 5, LRU_HASH = 9, LPM_TRIE = 11, RINGBUF = 27 };
enum { ANY, NOEXIST, EXIST };

typedef struct {
  u32 data, data_end, data_meta, ifindex, queue;
} Xdp;
struct sk_buff {
  u32 len, type, mark, queue_mapping, unused[7], tc_index, cb[5];
};
struct regs {
  u64 a, b, c;
};

#define PACKET(ctx) u8 *data = (u8*)(long)(ctx)->data, *end = (u8*)(long)(ctx)->data_end
#define XDP SEC("xdp") int run(Xdp* ctx)
#define TC SEC("tc") int run(struct sk_buff* ctx)
#define PROBE SEC("kprobe/any") int run(struct regs* ctx)

HELPER(1, volatile u64*, lookup, void*, const void*);
HELPER(2, long, update, void*, const void*, const void*, u64);
HELPER(3, long, erase, void*, const void*);
HELPER(5, u64, now, void);
HELPER(6, long, print, const char*, u32, ...);
HELPER(12, long, tail_call, void*, void*, u32);
HELPER(13, long, clone_redirect, void*, u32, u64);
HELPER(14, u64, pid, void);
HELPER(15, u64, uid, void);
HELPER(23, long, redirect, u32, u64);
HELPER(25, long, output, void*, void*, u64, const void*, u64);
HELPER(26, long, load_bytes, void*, u32, void*, u32);
HELPER(34, u32, flow_hash, void*);
HELPER(39, long, pull_data, void*, u32);
HELPER(44, long, adjust_head, void*, int);
HELPER(67, long, get_stack, void*, void*, u32, u64);
HELPER(93, long, lock, void*);
HELPER(94, long, unlock, void*);
HELPER(113, long, read_kernel, void*, u32, const void*);
HELPER(131, void*, reserve, void*, u64, u64);
HELPER(132, void, submit, void*, u64);
HELPER(165, long, format, char*, u32, const char*, u64*, u32);
HELPER(181, long, repeat, u32, void*, void*, u64);
HELPER(107, u64*, unknown_helper, void*, u64, u64, u64, u64);
