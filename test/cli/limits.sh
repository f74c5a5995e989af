#!/bin/sh
# Input past a stated limit is refused before it is read, and no name can drive the terminal.
# shellcheck source=test/cli/common.sh
. "$(dirname "$0")/common.sh"

export XDG_CACHE_HOME="$scratch/cache"
report=$tests/../formats/report-1.json
truncate -s 3G huge.toml
refuses "the limit for a baseline is 64 MB" report "$report" --baseline huge.toml
refuses "the limit for a baseline is 64 MB" report "$report" --write-baseline huge.toml
refuses "the limit for a settings file is 16 MB" report "$report" --config huge.toml
refuses "the limit for a profile is 16 MB" run huge.toml
refuses "the limit for a workload is 64 MB" run e100 --workload huge.toml
refuses "the limit for a report is 256 MB" report huge.toml
refuses "the limit for a compilation database is 512 MB" scan -p huge.toml
refuses "the limit for a shard is 2048 MB" scan --merge huge.toml
refuses "the limit for a schedule is 64 MB" explore --replay huge.toml true
refuses "the limit for a file is 1024 MB" analyze "$tests/../formats/log-1.bin" --module huge.toml
mkdir driver
ln -s ../huge.toml driver/Kbuild
refuses "the limit for a source or build file is 64 MB" run driver
refuses "goes on past 64 MB" report "$report" --baseline /dev/zero

parts=$(seq 50000 | sed 's/.*/a/' | paste -s -d .)
for line in "$parts = 1" "[$parts]" "[[$parts]]" "known = [{ $parts = 1 }]"; do
	printf 'format = 1\n%s\n' "$line" >deep.toml
	for option in --baseline --config; do
		refuses "deep.toml:2: the limit for a key is 16 dotted parts" report "$report" $option deep.toml
	done
	refuses "deep.toml:2: the limit for a key" run deep.toml
done
head -c 1000000 /dev/zero | tr '\0' '[' >deep.json
refuses "the limit for nesting is 64" report deep.json
refuses "the limit for nesting is 64" scan -p deep.json

# is_text FILE LINES
is_text() {
	iconv -f UTF-8 -t UTF-8 "$1" >/dev/null || fail "$1 is not UTF-8"
	! LC_ALL=C grep -q "$(printf '\033')" "$1" || fail "$1 has an escape"
	[ "$(wc -l <"$1")" -eq "$2" ] || fail "$1 does not have $2 lines"
}
printf 'format = 1\n"\\u001b[2J\\n" = 1\n' >escape.toml
refuses "unknown key '?[2J?'" report "$report" --config escape.toml
is_text err 2
name=$(printf 'caf\351\nNo races found.\033')
refuses "cannot read" report "$name"
is_text err 2
printf 'format = 1\n[[suppress]]\nfield = "gone"\nreason = "old"\n' >"$name"
expect 1 report "$report" --config "$name" --format json
is_text err 1
