#!/bin/sh
# shellcheck source-path=SCRIPTDIR
# The workload for any Wi-Fi driver with two radios or more. One is an access point and one its
# station, with a TCP stream between them; the others go through every other role. All scan.

# shellcheck source=lib/common.sh
. /lockgap/lib/common.sh
# shellcheck source=lib/network.sh
. /lockgap/lib/network.sh
# shellcheck source=lib/wifi.sh
. /lockgap/lib/wifi.sh

quieten_console
connect_wifi_pair
# shellcheck disable=SC2086 # one argument for each interface
set -- $spare_interfaces
start_background_stream
keep_rejoining >/dev/null 2>&1 &
jobs=$!
use_wifi_tools &
jobs="$jobs $!"
for spare_interface; do
	cycle_roles "$spare_interface" &
	jobs="$jobs $!"
done

activity=$(exercise-wifi "$((LOCKGAP_DURATION * 1000))" "$local_interface" "peer/$peer_interface" "$@")
status=$?
stop_background_stream
# shellcheck disable=SC2086 # one argument for each job
stop_jobs $jobs "$access_point_job"
[ "$status" -eq 0 ] || fail "the exerciser failed"

measure_traffic
echo "wifi: moved $traffic; $activity"
