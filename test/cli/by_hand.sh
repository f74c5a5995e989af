#!/bin/sh
# by_hand.sh LOCKGAP [RUNTIME.ko]
# The steps that 'lockgap build' prints, run word for word on a machine: here, a guest.
# shellcheck source=test/cli/common.sh
. "$(dirname "$0")/common.sh"

expect 0 build "$(module counter)" --kernel 6.1 -o built
[ $# -eq 1 ] || cp "$2" built/lockgap.ko
{
	echo "insmod '$PWD/built/counter.ko' || echo too early"
	echo 'set -e'
	sed -n -e 's/# use the device/sleep 3/' -e 's/^  lockgap .*/& || echo "exit status $?"/p;t' -e 's/^  //p' out
} >steps.sh

# A plain run of an idle module is just a machine with these files on it.
cat >machine.toml <<END
format = 1
sources = ["unused"]
programs = ["$lockgap"]
files = ["$(realpath built)"]
workload = "steps.sh"
END
expect 0 run "$(module troubled)" --plain --profile machine.toml -o kept
cp kept/console.txt out
# The docs explain this message, of a driver that comes before the runtime.
contains out "counter: Unknown symbol __lockgap_"
contains "$tests/../../docs/running.md" "Unknown symbol __lockgap_"
contains out "tally.count"
contains out "count_carelessly"
contains out "Note: no lock is advised"
contains out "exit status 1"
