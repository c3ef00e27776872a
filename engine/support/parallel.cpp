#include "support/parallel.h"

#include <algorithm>
#include <atomic>
#include <future>
#include <vector>

namespace bpftrim {

void for_each_in_parallel(std::size_t count, std::size_t threads,
                          const std::function<void(std::size_t, std::size_t)>& task) {
  std::atomic<std::size_t> next = 0;
  const auto work = [&](std::size_t thread) {
    try {
      for (std::size_t index = next++; index < count; index = next++) task(index, thread);
    } catch (...) {
      next = count;
      throw;
    }
  };
  std::vector<std::future<void>> helpers;
  for (std::size_t thread = 1; thread < std::min(threads, count); ++thread)
    helpers.push_back(std::async(std::launch::async, work, thread));
  work(0);
  for (std::future<void>& helper : helpers) helper.get();
}

}  // namespace bpftrim
