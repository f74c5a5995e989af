# shellcheck shell=sh
# For workloads that keep a driver busy from several jobs, and disturb it meanwhile. Needs common.sh.
# shellcheck disable=SC2154 # read_clock sets $now

jobs=

# start COMMAND...: runs it in the background, and adds it to $jobs.
start() {
	"$@" &
	jobs="$jobs $!"
}

# keep_reading FILE...: reads the first line of each for ever, without a fork.
keep_reading() {
	while :; do
		for file; do
			read -r _ <"$file"
		done
		usleep 20000
	done 2>/dev/null
}

# disrupt COMMAND-LINE...: runs them in turn, with steady stretches between, until the time is up.
# The first round may take 10 s longer, so that a short run gets through it.
disrupt() {
	# Else the busy jobs leave this shell too little time.
	renice -n -15 -p $$
	read_clock
	end=$((now + LOCKGAP_DURATION * 1000))
	grace=10000
	while :; do
		for step; do
			usleep $((LOCKGAP_DURATION * 600000 / $#))
			read_clock
			[ "$now" -lt $((end + grace)) ] || return 0
			eval "$step" >/dev/null
		done
		grace=0
	done
}
