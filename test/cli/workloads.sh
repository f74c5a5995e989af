#!/bin/sh
# What a workload can count on in the guest.
# shellcheck source=test/cli/common.sh
. "$(dirname "$0")/common.sh"

# Saved on Windows, and endless.
printf '\357\273\277' >workload.sh
sed 's/$/\r/' >>workload.sh <<'END'
#!/bin/sh
echo "settings: $LOCKGAP_DURATION $LOCKGAP_MODULE $LOCKGAP_CPUS $(nproc)"
timeout 5 ip -V
echo "links: $(ls /sys/class/net)."
while :; do sleep 1; done
END
expect "0 3" run "$(module pair)" --workload workload.sh --duration 1 --cpus 3 -o kept
contains err "was stopped"
contains out "Note: the workload was still running after 11 s, and was stopped"
! grep -q blocked out || fail "an endless workload was taken for a blocked one"
contains kept/console.txt "pair: checksum 31c3"
contains kept/console.txt "settings: 1 pair_user 3 3"
contains kept/console.txt "iproute2"
contains kept/console.txt "links: lo."
! grep -q -e "could not unload" -e "failed" err || fail "the run had problems"

# A finite script may take longer than the duration, and background jobs are not cut short.
printf 'sleep 3\necho finished late\n' >late.sh
expect "0 3" run "$(module pair)" --workload late.sh --duration 1 -o kept
contains kept/console.txt "finished late"
printf '(sleep 2; echo finished behind) &\n' >behind.sh
expect "0 3" run "$(module pair)" --workload behind.sh --duration 5 -o kept
contains kept/console.txt "finished behind"

# Asking for bash, and ending with a kill of the script's whole process group.
cat >bash.sh <<'END'
#!/usr/bin/env bash
trap 'kill 0' EXIT
words=(one two)
echo "bash says ${words[1]}"
END
expect "0 3" run "$(module pair)" --workload bash.sh --duration 1 -o kept
contains kept/console.txt "bash says two"
! grep -q "was stopped" err || fail "the end of the workload went unnoticed"
