// The value of every counter map in these examples.
#pragma once

#include <linux/types.h>

struct traffic {
  __u64 packets;
  __u64 bytes;
};
