// Boost.Lockfree.
// tso queue: clean
// tso stack: clean
// tso sleeper: clean
// tso unfenced-sleeper: deadlock
#undef NDEBUG
#include <boost/lockfree/queue.hpp>
#include <boost/lockfree/spsc_queue.hpp>
#include <boost/lockfree/stack.hpp>

#include <atomic>
#include <cassert>
#include <semaphore.h>
#include <string>
#include <thread>

namespace {

template <typename Container> void pushAndPopInTwoThreads() {
  Container container(4);
  std::atomic<int> sum = 0;
  const auto work = [&](int item) {
    container.push(item);
    const bool wasThere = container.pop(item);
    assert(wasThere);
    sum += item;
  };
  std::thread other(work, 1);
  work(2);
  other.join();
  assert(sum == 3 && container.empty());
}

/// The queue publishes with a release, which the look at `isAsleep` may overtake.
void sleepWhileEmpty(bool fences) {
  boost::lockfree::spsc_queue<int, boost::lockfree::capacity<2>> queue;
  std::atomic<bool> isAsleep = false;
  sem_t alarm;
  sem_init(&alarm, 0, 0);
  std::thread consumer([&] {
    isAsleep = true;
    int item = 0;
    while (!queue.pop(item))
      sem_wait(&alarm);
    assert(item == 7);
  });
  queue.push(7);
  if (fences)
    std::atomic_thread_fence(std::memory_order_seq_cst);
  if (isAsleep)
    sem_post(&alarm);
  consumer.join();
}

} // namespace

int main(int argc, char** argv) { // NOLINT(bugprone-exception-escape)
  const std::string mode = argv[argc - 1];
  if (mode == "queue")
    pushAndPopInTwoThreads<boost::lockfree::queue<int>>();
  else if (mode == "stack")
    pushAndPopInTwoThreads<boost::lockfree::stack<int>>();
  else
    sleepWhileEmpty(mode == "sleeper");
}
