#!/bin/sh
# CPUs go and come back while the driver is busy. Nothing is lost, and its race is still found.
# shellcheck source=test/vm/endurance/common.sh
. "$(dirname "$0")/common.sh"

endures 1 e100 --cpus 3 --workload "$tests/guest/hotplug.sh" --duration 300
guest_said "ethernet: moved"
guest_said "hotplug: took CPUs down"
found_e100_race
