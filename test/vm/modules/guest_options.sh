#!/bin/sh
# What a test suite needs of a guest: modules on demand, a disk, memory, kernel arguments, its own
# folder and Debian's programs.
# shellcheck source=test/cli/common.sh
. "$(dirname "$0")/../../cli/common.sh"

mkdir "my tests, 1"
printf '#!/bin/sh\necho the suite ran\n' >"my tests, 1/suite"
chmod +x "my tests, 1/suite"
cat >workload.sh <<'END'
#!/bin/bash
set -e
"/mnt/my tests, 1/suite"
mount -o remount,rw "/mnt/my tests, 1" || true
! echo changed >"/mnt/my tests, 1/suite" || exit
! touch "/mnt/my tests, 1/new" || exit
echo "scratch: $(blockdev --getsize64 "$LOCKGAP_SCRATCH")"
echo kept >"$LOCKGAP_SCRATCH"
[ "$(awk '/^MemTotal/ { print $2 }' /proc/meminfo)" -gt 1400000 ]
grep -o 'lockgap_test=yes' /proc/cmdline
echo "bc says $(echo '6 * 7' | bc -q)"
bc --version | head -n 1

# The kernel asks for veth by an alias.
ip link add one type veth peer name two
modprobe -r dummy
modprobe dummy numdummies=2
echo "reloaded: $(ls /sys/module/lockgap/holders) $(ls -d /sys/class/net/dummy1)"
END
expect "0 3" run dummy --workload workload.sh --duration 60 -o kept --share "my tests, 1" --scratch-disk 8 \
	--memory 1536 --kernel-arg lockgap_test=yes --package bc --package mount
! grep -q "workload failed" out || fail "the workload failed: $(tail kept/console.txt)"
for line in "the suite ran" "scratch: 8388608" lockgap_test=yes "bc says 42" "bc 1.0" \
	"reloaded: dummy /sys/class/net/dummy1"; do
	contains kept/console.txt "$line"
done
contains "my tests, 1/suite" "the suite ran"
[ ! -e "my tests, 1/new" ] || fail "the guest wrote to the shared folder"

refuses "absent" run dummy --share absent
refuses "whole number from 512" run dummy --memory 64
