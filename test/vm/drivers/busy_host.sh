#!/bin/sh
# busy_host.sh LOCKGAP [PROFILE [RUNS [LOOPS]]]: runs are complete, and the benchmark works,
# beside busy loops: by default three for each core, as on a shared CI runner.
# shellcheck source=test/cli/common.sh
. "$(dirname "$0")/../../cli/common.sh"

profile=${2:-e100}
expect 0 fetch

loops=
# shellcheck disable=SC2086 # one argument for each
trap 'kill $loops; rm -rf "$scratch"' EXIT
for _ in $(seq "${4:-$((3 * $(nproc)))}"); do
	timeout 1200 sh -c 'while :; do :; done' &
	loops="$loops $!"
done

for _ in $(seq "${3:-5}"); do
	expect "0 1" run "$profile" --format json
	report_has .complete
	tail -n 1 "$(jq -r .console out)"
done

LOCKGAP=$lockgap "$tests/../../../scripts/bench" overhead --json "$profile" >out 2>err ||
	fail "the benchmark failed"
report_has '.[0] | .instrumented > .plain'
