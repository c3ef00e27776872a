#pragma once

#include "kernel/loader/job.h"
#include "kernel/loader/syscalls.h"

namespace bpftrim {

/// Verifies a program like `verify`, and if it loads, says in `walk` which of its instructions the verifier walked.
Verified verify_and_note_walk(Submission submission, Walk& walk);

}  // namespace bpftrim
