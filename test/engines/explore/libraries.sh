#!/bin/sh
# Debian's builds of libraries and runtimes, each used rightly and with something needed left out.
# shellcheck source=test/engines/explore/verdicts.sh
. "$(dirname "$0")/verdicts.sh"

check "$tests/libraries/urcu.c" gcc -pthread -O2 -g -lurcu
check "$tests/libraries/urcu.c" gcc -pthread -O2 -g -D_LGPL_SOURCE -lurcu -lurcu-common
check "$tests/libraries/ck.c" gcc -pthread -O2 -g -lck
check "$tests/libraries/lockfree.cpp" g++ -pthread -O2 -g
check "$tests/libraries/openmp.c" gcc -fopenmp -O2 -g
check "$tests/libraries/threads.rs" rustc --edition 2021 -O -g
