#!/bin/sh
# check.sh LOCKGAP MODULE KERNEL [FOLDER]
# Runs one module of twins and compares the report with the names in its source (see harness.h),
# then with the module's checks.sh. FOLDER keeps the run; if it already holds one, that is analysed.
# KERNEL may end in -arm64, for that architecture.
# A devices.toml in the module's folder lends it devices, and $TWINS_KNOWLEDGE other rules.
# With $TWINS_ON_DEFAULTS the runtime has its own default parameters, and only misses count.
set -eu
export LC_ALL=C

lockgap=$1
module=$(realpath "$(dirname "$0")/$2")
kernel=${3%-arm64} arch=x86_64
[ "$kernel" = "$3" ] || arch=arm64
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
run=${4:-$scratch/run}
failures=0

complain() {
	echo "FAILED: $*"
	failures=$((failures + 1))
}

# report VIEW ARGUMENTS...: keeps lockgap's report under that name.
report() {
	view=$1
	shift
	status=0
	"$lockgap" "$@" --format json >"$scratch/$view" || status=$?
	if [ "$status" != 1 ]; then
		echo "FAILED: lockgap $* ended with status $status instead of 1"
		exit 1
	fi
}

# Either of two bit-fields in one word may name their race, so both lose their number.
canonical() {
	sed 's/\[[^]]*\]//g; s/_bit[0-9]*$//' | sort -u
}

# declared PREFIX: the members and globals whose names start so, as a report would name them.
declared() {
	awk -v wanted="^$1(_|\$)" '
		/^struct [a-z0-9_]+ \{/ { owner = $2 "."; next }
		/^\}/ { owner = "" }
		owner != "" || /^static .*;$/ {
			sub(/\/\*.*/, "")
			count = split($0, words, /[^a-z0-9_]+/)
			for (i = 1; i <= count; i++)
				if (words[i] ~ wanted)
					print owner words[i]
		}' "$module"/*.c | canonical
}

# What a filter or the stalls have set aside as no race does not count as reported.
reported() {
	jq -r '.findings[] | select(.hidden_by_default | IN(null, "declared", "statistics", "no-lock")) |
		.variable' "$scratch/$1" | canonical
}

# none PROBLEM NAMES
none() {
	for name in $2; do
		complain "$1: $name"
	done
}

# holds VIEW CONDITION
holds() {
	jq -e "$2" "$scratch/$1" >/dev/null || complain "the $1 view is not such that $2"
}

# each_finding VARIABLE CONDITION: there are findings on the variable, and all meet the condition.
each_finding() {
	holds default "[.findings[] | select(.variable == \"$1\")] | length > 0 and all($2)"
}

# hidden_as VARIABLE KINDS: the kinds of its findings under --all, as a JSON list.
hidden_as() {
	holds all "[.findings[] | select(.variable == \"$1\") | .hidden_by_default] | unique == $2"
}

if [ -e "$run/lockgap.log" ]; then
	report default analyze "$run/lockgap.log"
else
	set -- run "$module" --kernel "$kernel" --arch $arch --duration 10 -o "$run"
	workload=$module/workload.sh
	[ -e "$workload" ] || workload=$module/../idle.sh
	set -- "$@" --workload "$workload"
	[ ! -e "$module/devices.toml" ] || set -- "$@" --profile "$module/devices.toml"
	[ -z "${TWINS_KNOWLEDGE:-}" ] || set -- "$@" --knowledge "$TWINS_KNOWLEDGE"
	[ -z "${TWINS_ON_DEFAULTS:-}" ] || set -- "$@" --runtime-defaults
	report default "$@"
fi
report all analyze --all "$run/lockgap.log"

# With PREEMPT_RT, what would run in a hard interrupt mostly runs in a thread or a softirq.
# shellcheck disable=SC2034 # for checks.sh
case $kernel in
*-rt)
	declared '(racy|safe_unless_rt)' >"$scratch/racy.names"
	hrtimer_context=softirq
	;;
*)
	declared racy >"$scratch/racy.names"
	hrtimer_context=hardirq
	;;
esac
# Debian's kernel for arm64 never preempts a task, and inlines its spinlocks, so none is observed.
unexpected_blind_spots='"wrong-rule", "unobserved-locks"'
if [ $arch = arm64 ]; then
	sed -i '/racy_preemptible$/d' "$scratch/racy.names"
	unexpected_blind_spots='"wrong-rule"'
fi
declared safe | comm -23 - "$scratch/racy.names" >"$scratch/safe.names"
declared hidden >"$scratch/hidden.names"
for view in default all; do
	reported $view >"$scratch/$view.names"
done
[ -s "$scratch/safe.names" ] || complain "found no safe member in the source"

if [ -n "${TWINS_ON_DEFAULTS:-}" ]; then
	# By default locks are not observed, and nothing else shows an unlock in the core.
	none "missed" "$(comm -23 "$scratch/racy.names" "$scratch/default.names" | grep -v ^released_elsewhere)"
	exit $((failures > 0))
fi
none "missed" "$(comm -23 "$scratch/racy.names" "$scratch/default.names")"
none "falsely reported" "$(comm -13 "$scratch/racy.names" "$scratch/default.names")"
none "missed with --all" "$(comm -23 "$scratch/hidden.names" "$scratch/all.names")"
none "falsely reported with --all" \
	"$(comm -12 "$scratch/safe.names" "$scratch/all.names" | comm -23 - "$scratch/default.names")"
# Silence about a safe twin means nothing unless it ran. unused_* only fills a mandatory slot.
none "never ran" \
	"$(jq -r '.coverage[].entry_points_never_run[].function' "$scratch/default" | grep -v ^unused_)"
holds default '.complete'
holds default "all(.blind_spots[]; .kind | IN($unexpected_blind_spots) | not)"
none "warning while building" "$(grep -i 'warning' "$run/build.log" | tr ' ' _)"

# shellcheck source=/dev/null
[ ! -e "$module/checks.sh" ] || . "$module/checks.sh"

echo "$(wc -l <"$scratch/racy.names") racy, $(wc -l <"$scratch/safe.names") safe and" \
	"$(wc -l <"$scratch/hidden.names") hidden members: $failures failures"
[ "$failures" = 0 ]
