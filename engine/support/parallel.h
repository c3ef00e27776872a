#pragma once

#include <cstddef>
#include <functional>

namespace bpftrim {

/// Calls `task(index, thread)` for each index below `count`, in order of index, on up to `threads` threads. If a task
/// throws, no further task starts, and the exception is thrown here.
void for_each_in_parallel(std::size_t count, std::size_t threads,
                          const std::function<void(std::size_t, std::size_t)>& task);

}  // namespace bpftrim
