#pragma once

#include "support/files.h"

namespace bpftrim {

using Answer = Bytes (*)(const Bytes& request);

/// The whole life of a guest's init program: sets the system up, greets the host, and answers its requests until QEMU
/// is killed. Returns only on a failure, with the exit code. The kernel then panics, QEMU exits, and the host shows
/// what was printed.
int serve_host(Answer answer);

/// For an `Answer` to call: see `Channel::send_progress`.
void report_progress(std::uint32_t program);

}  // namespace bpftrim
