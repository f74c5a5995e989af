#!/bin/sh
# The rules fit mainline, PREEMPT_RT and arm64.
# shellcheck source=test/cli/common.sh
. "$(dirname "$0")/common.sh"

expect 0 knowledge --kernel latest
expect 0 knowledge --kernel 6.12-rt
expect 0 knowledge --kernel 6.12 --arch arm64
