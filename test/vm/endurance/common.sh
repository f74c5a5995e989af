# shellcheck shell=sh
# What the endurance tests share.
# shellcheck source=test/cli/common.sh
. "$(dirname "$0")/../../cli/common.sh"

# endures STATUSES RUN-ARGUMENT...: a run, kept in the folder run, that neither the guest kernel
# nor the workload complains about and that drops nothing.
endures() {
	statuses=$1
	shift
	expect "$statuses" run "$@" -o run --format json
	report_has '.complete and .stats.dropped == 0 and .stats.accesses_checked > 0'
}

# found FIELD OFFENDER OTHER
found() {
	report_has "any(.findings[]; .variable == \"$1\" and [.accesses[].function] == [\"$2\", \"$3\"])"
}

found_e100_race() {
	found nic.flags e100_watchdog e100_configure
}

# guest_said TEXT: the workload got as far as printing that.
guest_said() {
	grep -F -e "$1" run/console.txt || fail "the guest never said '$1': $(tail -n 20 run/console.txt)"
}
