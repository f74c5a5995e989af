# shellcheck shell=sh
# shellcheck source=test/cli/common.sh
. "$(dirname "$0")/../../cli/common.sh"

# Reads a workload for faulty/faulty.c from standard input. In it, `ask WORD...` talks to the module.
write_workload() {
	cat - >body.sh
	cat - body.sh >workload.sh <<'END'
set -e
ask() {
	for word; do
		echo "$word" >/proc/faulty
	done
}
# For loading and unloading the runtime. QEMU may miss a patch to code that another CPU is running.
on_one_cpu() {
	echo 0 >/sys/devices/system/cpu/cpu1/online
	"$@"
	echo 1 >/sys/devices/system/cpu/cpu1/online
}
END
}

# run_faulty OPTION...: the one real race makes the status 1. Every access is checked, so that
# sampling cannot be what hides a false report.
run_faulty() {
	expect 1 run "$tests/faulty" --workload workload.sh --format json -o kept \
		--runtime-param sampling=0 "$@"
}

# Races with no lock on either side count too, since losing a lock is one way to get them.
only_these_races_are_found() {
	expect 1 analyze kept/lockgap.log --all --format json
	report_has "[.findings[] | select(.hidden_by_default != \"declared\").variable] | sort == [$1]"
}

only_the_real_race_is_found() {
	only_these_races_are_found '"shared.racy"'
}

# The guest neither hung nor warned, and the workload and the unloading came to their end.
the_driver_went_on() {
	contains kept/console.txt "the driver went on"
	report_has 'all(.incomplete_because[]; test("guest|workload|unload") | not)'
}

# loss_is_reported COUNTER WORDS
loss_is_reported() {
	report_has ".complete == false and .stats.$1 > 0 and .stats.dropped >= .stats.$1"
	report_has ".stats.$1 as \$count | any(.incomplete_because[]; startswith(\"\(\$count) $2\"))"
}
