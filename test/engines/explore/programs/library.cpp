// The C++ library over pthreads.
// tso mutex: clean
// tso unguarded: assertion
// tso condition: clean
// tso future: clean
// tso once: clean
// tso shared-pointer: clean
// tso exception: clean
// tso release-acquire: assertion
// tso sequential: clean
#undef NDEBUG
#include <array>
#include <atomic>
#include <cassert>
#include <condition_variable>
#include <future>
#include <iostream>
#include <stdexcept>
#include <thread>

namespace {

template <typename Work> void inTwoThreads(Work work) {
  std::thread first(work, 0);
  std::thread second(work, 1);
  first.join();
  second.join();
}

void storeThenLoad(bool isSequential) {
  std::array<std::atomic<long>, 2> flags{};
  std::array<long, 2> seen{};
  inTwoThreads([&](int self) {
    if (isSequential)
      flags[self].store(1);
    else
      flags[self].store(1, std::memory_order_release);
    seen[self] = flags[1 - self].load();
  });
  assert(seen[0] + seen[1] > 0);
}

} // namespace

int main(int argc, char** argv) {
  const std::string mode = argv[argc - 1];
  std::mutex mutex;
  std::condition_variable changed;
  std::once_flag once;
  std::atomic<int> count = 0;
  const auto increment = [&] { count = count + 1; };
  if (mode == "release-acquire" || mode == "sequential") {
    storeThenLoad(mode == "sequential");
    return 0;
  }
  if (mode == "future") {
    count = std::async(std::launch::async, [] { return 2; }).get();
  } else if (mode == "shared-pointer") {
    inTwoThreads([&, one = std::make_shared<int>(1)](int) { count += *one; });
  } else {
    inTwoThreads([&](int self) {
      if (mode == "once") {
        std::call_once(once, [&] { count = count + 2; });
      } else if (mode == "unguarded") {
        increment();
      } else if (mode == "exception") {
        try {
          throw std::runtime_error("thrown");
        } catch (const std::exception&) {
          ++count;
        }
      } else {
        std::unique_lock lock(mutex);
        changed.wait(lock, [&] { return mode == "mutex" || count == self; });
        increment();
        std::cout << "thread " << self << '\n';
        changed.notify_one();
      }
    });
  }
  assert(count == 2);
}
