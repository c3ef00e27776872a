// A CO-RE tracer that reports which processes start, and how they end.

#include "tracer.h"

#include <linux/bpf.h>
#include <stdbool.h>

// These need the types above.
#include <bpf/bpf_core_read.h>
#include <bpf/bpf_helpers.h>
#include <bpf/bpf_tracing.h>

// Only the fields in use. The loader finds their offsets in the running kernel.
struct task_struct {
  int exit_code;
  int pid;
  int tgid;
  struct task_struct* real_parent;
  __u64 start_time;
} __attribute__((preserve_access_index));

struct linux_binprm {
  const char* filename;
} __attribute__((preserve_access_index));

struct {
  __uint(type, BPF_MAP_TYPE_RINGBUF);
  __uint(max_entries, 256 * 1024);
} events SEC(".maps");

const volatile struct tracer_filter filter = {.uid = TRACER_ANY_USER};

__u64 lost_events;

struct process {
  __u64 seen_ns;
  __u64 lifetime_ns;
  __u32 parent_pid;
  __u32 uid;
};

// Describes the current process. Returns false if the filter leaves it out.
static __noinline bool observe(struct process* process, __u64 min_lifetime_ns) {
  process->uid = bpf_get_current_uid_gid();
  if (filter.uid != TRACER_ANY_USER && process->uid != filter.uid) return false;

  const struct task_struct* task = (void*)bpf_get_current_task();
  process->parent_pid = BPF_CORE_READ(task, real_parent, tgid);
  if (filter.parent_pid && process->parent_pid != filter.parent_pid) return false;

  process->seen_ns = bpf_ktime_get_ns();
  process->lifetime_ns = process->seen_ns - BPF_CORE_READ(task, start_time);
  return process->lifetime_ns >= min_lifetime_ns;
}

// Reserves an event and fills in what all kinds share. Returns NULL if none is wanted. This must be inlined: Linux 5.10
// takes a second null check of a reservation for a leak.
static __always_inline struct tracer_event* begin_event(enum tracer_event_kind kind, __u64 min_lifetime_ns) {
  struct process process = {};
  if (!observe(&process, min_lifetime_ns)) return NULL;

  struct tracer_event* event = bpf_ringbuf_reserve(&events, sizeof(*event), 0);
  if (!event) {
    __sync_fetch_and_add(&lost_events, 1);
    return NULL;
  }
  __builtin_memset(event, 0, sizeof(*event));
  event->time_ns = process.seen_ns;
  event->lifetime_ns = process.lifetime_ns;
  event->pid = bpf_get_current_pid_tgid() >> 32;
  event->parent_pid = process.parent_pid;
  event->uid = process.uid;
  event->kind = kind;
  bpf_get_current_comm(event->command, sizeof(event->command));
  return event;
}

SEC("tp_btf/sched_process_exec")
int BPF_PROG(trace_exec, struct task_struct* task, int old_pid, struct linux_binprm* binary) {
  if (filter.failures_only) return 0;
  struct tracer_event* event = begin_event(TRACER_EXEC, 0);
  if (!event) return 0;
  bpf_probe_read_kernel_str(event->path, sizeof(event->path), binary->filename);
  bpf_ringbuf_submit(event, 0);
  return 0;
}

SEC("raw_tp/sched_process_exit")
int trace_exit(void* ctx) {
  const struct task_struct* task = (void*)bpf_get_current_task();
  bool is_main_thread = BPF_CORE_READ(task, pid) == BPF_CORE_READ(task, tgid);
  if (!is_main_thread) return 0;

  int code = BPF_CORE_READ(task, exit_code);
  if (filter.failures_only && !code) return 0;
  struct tracer_event* event = begin_event(TRACER_EXIT, filter.min_lifetime_ns);
  if (!event) return 0;
  event->exit_status = code >> 8;
  event->signal = code & 0x7f;
  event->dumped_core = (code & 0x80) != 0;
  bpf_ringbuf_submit(event, 0);
  return 0;
}

char LICENSE[] SEC("license") = "Dual MIT/GPL";
