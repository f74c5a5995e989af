#!/bin/sh
# Each program in programs/, built in several ways.
# shellcheck source=test/engines/explore/verdicts.sh
. "$(dirname "$0")/verdicts.sh"

for each in "$tests"/programs/*.c; do
	check "$each" gcc -pthread -O0 -g
	check "$each" gcc -pthread -O2 -s -no-pie
	check "$each" clang-19 -pthread -O1 -s
done
check "$tests/programs/library.cpp" g++ -pthread -O2 -s
check "$tests/programs/library.cpp" clang++-19 -pthread -O0 -g
