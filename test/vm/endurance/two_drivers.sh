#!/bin/sh
# Two instrumented drivers are busy at once, and each has its own race found.
# shellcheck source=test/vm/endurance/common.sh
. "$(dirname "$0")/common.sh"

endures 1 "$tests/two_drivers.toml"
guest_said "both drivers moved traffic"
report_has '[.coverage[].module] | sort == ["e100", "e1000e"]'
found_e100_race
found e1000_mac_info.tx_packet_delta e1000e_update_adaptive e1000e_update_stats
# They share no data, so no finding has a side in each.
report_has 'all(.findings[]; [.accesses[].file | contains("/e1000e/")] | unique | length == 1)'
