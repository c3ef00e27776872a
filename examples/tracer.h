// The tracer's filter and events, for the program that reads them.
#pragma once

#include <linux/types.h>

#define TRACER_ANY_USER 0xffffffffU

// The constant `filter`, which is set before loading.
struct tracer_filter {
  __u32 parent_pid;  // Zero for any.
  __u32 uid;         // Or TRACER_ANY_USER.
  __u64 min_lifetime_ns;
  __u8 failures_only;
};

enum tracer_event_kind { TRACER_EXEC = 1, TRACER_EXIT };

// A record of the ring buffer `events`.
struct tracer_event {
  __u64 time_ns;
  __u64 lifetime_ns;  // Since the fork.
  __u32 pid;
  __u32 parent_pid;
  __u32 uid;
  __u8 kind;  // enum tracer_event_kind
  __u8 exit_status;
  __u8 signal;
  __u8 dumped_core;
  char command[16];
  char path[128];  // Empty in an exit event.
};
