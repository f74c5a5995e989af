#!/bin/sh
# --write-baseline only ever adds to a file.
# shellcheck source=test/cli/common.sh
. "$(dirname "$0")/../cli/common.sh"

cp "$tests/../formats/report-1.json" both.json
jq '.findings |= .[:1]' both.json >one.json
jq '.findings = [] | .complete = false | .incomplete_because = ["cut"]' both.json >cut.json
cat >known.toml <<'END'
# Reviewed in May.
format = 1

[[known]] # harmless
field = "meter.other"
function = "meter_reset"
END
chmod 600 known.toml
cp known.toml original
unchanged() {
	cmp known.toml original || fail "the baseline changed"
}

refuses "cannot read knwon.toml" report both.json --baseline knwon.toml --write-baseline known.toml
printf 'format = 1\nbaseline = "knwon.toml"\n' >lockgap.toml
refuses "there is no file" report both.json --config lockgap.toml --write-baseline known.toml
expect 3 report cut.json --write-baseline known.toml
contains out "it keeps the entries that this report does not show (1)"
unchanged

# Refused before the run, which here would fail in another way.
for other in both.json lockgap.toml; do
	cp $other copy
	refuses "$other:" run no-such-driver --write-baseline $other
	cmp $other copy || fail "$other was overwritten"
done

ln -s known.toml link.toml
expect 0 report one.json --write-baseline link.toml
[ -L link.toml ] || fail "the link was replaced"
[ "$(stat -c %a known.toml)" = 600 ] || fail "the permissions were lost"
head -n 6 known.toml | cmp - original || fail "what was there has changed"
expect 0 report one.json --baseline known.toml
expect 1 report both.json --baseline known.toml
cp known.toml original
expect 0 report one.json --baseline known.toml --write-baseline known.toml
unchanged

# A new file starts from the old one, comments and all.
expect 0 report both.json --baseline known.toml --write-baseline next.toml
contains next.toml "# Reviewed in May."
expect 0 report both.json --baseline next.toml
unchanged

expect 0 report one.json --baseline ./first.toml --write-baseline first.toml
: >empty.toml
expect 0 report one.json --write-baseline empty.toml
cmp first.toml empty.toml || fail "an empty file is not taken for a new one"
"$lockgap" report one.json --write-baseline /dev/stdout | cat >out
contains out 'function = "meter_clear"'

# As under make -j C=1.
for number in $(seq 20); do
	sed "s/meter\.level/meter.level$number/" one.json >"$number.json"
	"$lockgap" report "$number.json" --write-baseline shared.toml >/dev/null &
done
wait
[ "$(grep -c '^field' shared.toml)" -eq 20 ] || fail "one command undid another's change"
