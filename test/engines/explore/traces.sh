#!/bin/sh
# What is reported of C++ code: the program's own lines, and no race in the standard library.
# shellcheck source=test/cli/common.sh
. "$(dirname "$0")/../../cli/common.sh"
export XDG_CACHE_HOME="$scratch/cache"

cat >own.cpp <<'END'
#include <atomic>
#include <cassert>
#include <iostream>
#include <memory>
#include <semaphore>
#include <sys/socket.h>
#include <thread>
static std::atomic<int> total;
static inline __attribute__((always_inline)) void bump() {
  const int old = total.load();
  total.store(old + 1);
}
static void callOut() { socket(AF_UNIX, SOCK_STREAM, 0); }
static void countForEver() { for (volatile long count = 0;;) count = count + 1; }
int main(int, char** argv) {
  const std::string mode = argv[1];
  std::binary_semaphore isReady(0);
  int handed = 0;
  auto shared = std::make_shared<int>(1);
  const auto work = [&, copy = mode == "pointer" ? shared : nullptr](bool isMain) {
    if (mode == "bump") bump();
    if (mode == "pointer") assert(*copy == 1);
    if (mode == "semaphore" && isMain) handed = 1, isReady.release();
    if (mode == "semaphore" && !isMain) isReady.acquire(), assert(handed == 1);
    if (mode == "stream") std::cout << "thread " << isMain << " has " << 1.5 << std::endl;
    if (mode == "socket" && !isMain) callOut();
    if (mode == "endless" && !isMain) countForEver();
  };
  std::thread other(work, false);
  shared.reset();
  work(true);
  other.join();
  assert(mode != "bump" || total == 2);
}
END

for build in 'g++ -O2' 'g++ -O0' 'clang++-19 -O2'; do
	$build -std=c++20 -g -pthread own.cpp -o own
	expect 1 explore --format json ./own bump
	report_has '[.findings[0].interleaving[] | select(.variable == "total" and .thread == 1) | [.function, .line]] |
		unique == [["bump", 10], ["bump", 11]]'
	expect 1 explore ./own bump
	! grep -q 'atomic_base\.h' out || fail "a step is shown in the library's header"
	for mode in pointer semaphore stream; do
		expect 0 explore --fail-on race --format json ./own $mode
	done
	report_has '.stats.executions == 1'
	refuses "socket (41) is not supported once there are threads, at callOut own.cpp:13" explore ./own socket
done

g++ -std=c++20 -g -pthread own.cpp -o own
expect 3 explore --max-executions 1 ./own endless
contains out "at countForEver own.cpp:14"
