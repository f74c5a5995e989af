#!/bin/sh
# vault.sh LOCKGAP SECONDS [OPTION...]
# With no workload, the search gets past two sequences of ioctls with magic values, a keyword, a failed
# allocation and a suspend. Each race gets a few actions that show it again.
# shellcheck source=test/cli/common.sh
. "$(dirname "$0")/../../cli/common.sh"

seconds=$2
shift 2
cp -r "$tests/vault" "the vault"
all='(["code", "failure", "keyword", "sequence", "suspend"] | map("vault.racy_" + .))'

expect 1 fuzz "the vault" --duration "$seconds" --corpus corpus.toml -o "what it found" --format json "$@"
contains err "from the compiler: ioctls 7"
contains err "actions a second"
report_has ".complete and ([.findings[].variable] | unique == $all)"
# One call passes __GFP_NOFAIL.
report_has '.stats | .fault_points == 4 and .fault_points_failed == 3 and .suspects_found > 0'
cp out found.json

jq -r '.findings | unique_by(.variable)[] | .id + " " + .reproducer' found.json >reproducers
while read -r id file; do
	[ "$(grep -c '^  {' "$file")" -le 7 ] || fail "$(cat "$file") has more actions than it needs"
	expect 1 run "the vault" --replay "$file" --duration 2 --format json "$@"
	report_has ".complete and any(.findings[]; .id == \"$id\")"
done <reproducers

expect 1 report found.json
contains out "reproducer: $PWD/what it found/reproducers/"
contains out "Fuzzed: "

# The corpus alone leads there again.
expect 1 fuzz "the vault" --duration 5 --corpus corpus.toml --reduce 0 --seed 2 --format json "$@"
contains err "programs of corpus.toml"
report_has 'any(.findings[]; .variable == "vault.racy_sequence")'

printf 'format = 1\n[[program]]\nactions = [{ task = 1, do = "poll", file = "/dev/%s" }]\n' safe >other.toml
expect 3 run "the vault" --replay other.toml --duration 1 "$@"
contains out "the actions use /dev/safe"
