#pragma once

#include <atomic>
#include <future>
#include <vector>

namespace lockgap {

/// Calls `work` with each number below `count`, in order, on up to `threads` threads. After an
/// exception no more are begun, and it is thrown here.
template <typename Work> void forEachInParallel(size_t count, unsigned threads, const Work& work) {
  std::atomic<size_t> next = 0;
  const auto takeTurns = [&] {
    try {
      for (size_t index = next++; index < count; index = next++)
        work(index);
    } catch (...) {
      next = count;
      throw;
    }
  };
  std::vector<std::future<void>> workers;
  while (workers.size() < std::min<size_t>(threads, count))
    workers.push_back(std::async(std::launch::async, takeTurns));
  for (std::future<void>& worker : workers)
    worker.get();
}

} // namespace lockgap
