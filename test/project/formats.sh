#!/bin/sh
# SARIF, HTML and mail, from a scan and from an exploration. The page is read by a real browser.
# shellcheck source=test/cli/common.sh
. "$(dirname "$0")/../cli/common.sh"

cp -r "$tests/meter" meter
expect 1 scan meter --threshold 0.4 --format json
mv out scan.json
gcc -O1 -g -pthread "$tests/../engines/explore/programs/dekker.c" -o dekker
expect 1 explore --format json -- ./dekker
mv out explore.json

for saved in scan.json explore.json; do
	expect 1 report $saved --format json
	cmp out $saved || fail "reading $saved and writing it again changed it"
done
expect 1 report scan.json explore.json scan.json --format json
report_has '[.findings[] | .variable // .kind] == ["meter.level", "meter.level", "assertion"]'
mv out both.json

expect 1 report both.json --format sarif
report_has '.version == "2.1.0" and [.runs[0].results[].ruleId] == ["data-race", "data-race", "assertion"]'
report_has '[.runs[0].results[].ruleId] - [.runs[0].tool.driver.rules[].id] == []'
report_has "[.runs[0].results[].partialFingerprints[\"lockgap/v1\"]] == $(jq -c '[.findings[].id]' both.json)"
# What GitHub needs besides the standard.
report_has 'all(.runs[0].results[]; .partialFingerprints.primaryLocationLineHash and .locations[0].physicalLocation)'
report_has 'all(.runs[0].tool.driver.rules[]; .fullDescription.text and .help.text)'
report_has '.runs[0].results[0] | .relatedLocations[0].id == 1 and (.message.text | test("\\[meter_sample\\(\\)\\]\\(1\\)"))'
report_has '.runs[0].results[0] | .locations[0].physicalLocation ==
	{artifactLocation: {uri: "meter.c"}, region: {startLine: 57}} and
	[.codeFlows[0].threadFlows[].locations[-1].location.logicalLocations[0].name] == ["meter_calibrate", "meter_sample"]'

expect 1 report scan.json --format mail
contains out "Subject: [BUG] meter: 2 data races on meter.level"
contains out "meter_clear() writes meter.level without meter.lock"
awk 'length > 72 && !/^ / { exit 1 }' out || fail "a line of prose is too long for a list"

expect 1 report scan.json --format mail --mail-dir outgoing
[ "$(wc -l <out)" = 2 ] || fail "there is not one message for each cause"
for line in "Subject: [BUG] meter: data race on meter.level in meter_clear()" "meter on Linux 6.1" \
	"  lockgap scan meter --threshold 0.4" "CPU 0  " "Take meter.lock with spin_lock()"; do
	contains outgoing/0002-*.eml "$line"
done
refuses "new or empty" report scan.json --format mail --mail-dir outgoing

# selects COUNT OPTION...
selects() {
	count=$1
	shift
	expect "$((count > 0))" report scan.json --format json "$@"
	report_has ".findings | length == $count"
}
selects 1 --id "$(jq -r '.findings[1].id[:6]' scan.json)"
selects 1 --cause "$(jq -r '.findings[0].cause' scan.json)"
selects 2 --field 'meter.*' --file meter.c --evidence static --severity harmful --severity unclear
selects 0 --field 'meter.*' --severity benign
refuses "the report has no cause 'xyz'" report scan.json --cause xyz
jq '.findings[0].severity = "harmful"' scan.json >harmful.json
expect 1 report harmful.json --fail-on harmful
jq '.findings[].severity = "unclear"' scan.json >unclear.json
expect 0 report unclear.json --fail-on harmful
jq '.complete = false' unclear.json >cut.json
expect 3 report cut.json --fail-on harmful

# Source in Latin-1, in a file whose name could pass for a line of the report.
cp -r meter awkward
LC_ALL=C sed -i "s|m->level = 0;|& /* caf$(printf '\351') */|" awkward/meter.c
for format in text html mail; do
	expect 1 scan awkward --threshold 0.4 --format $format
	iconv -f UTF-8 -t UTF-8 out >/dev/null || fail "the $format report is not UTF-8"
	contains out "$(printf 'caf\357\277\275 */')"
done
jq '(.. | strings) |= if test("^(meter|task|main|tso|dekker)|[.]c$") then . + "\nforged\u001b" else . end' \
	both.json >forged.json
for format in text html mail; do
	expect 1 report forged.json --format $format
	contains out "meter.c?forged?"
	! grep -q -e ^forged -e "$(printf '\033')" out || fail "a name got out of its line"
done

jq '.findings = [] | .hidden = {"no-lock": 2} | .stats.hidden = 2' scan.json >unlocked.json
expect 0 report unlocked.json --format html
contains out "Found 2 races with no lock on either side"

expect 1 report both.json --format html
mv out page.html
# browse QUERY: what the browser has made of the page, in the file out.
browse() {
	sandbox=
	[ "$(id -u)" -ne 0 ] || sandbox=--no-sandbox
	HOME=$scratch chromium --headless $sandbox --disable-gpu --disable-quic --no-first-run \
		--disable-background-networking --disable-component-update --disable-sync \
		--user-data-dir="$scratch/browser" --dump-dom "file://$scratch/page.html$1" >out 2>err
}
browse ''
contains out '<span id="shown">3 shown</span>'
contains out '&lt;/pre&gt;&lt;img src=x&gt; &amp;'
! grep -qE '<img|<link|<script [^>]*src' out || fail "the page loads something"
grep -E 'class="locked *">[^<]*spin_lock' out | grep -qE 'class="locked access">[^<]*level &lt; 1000' ||
	fail "the locked region is not shaded"
contains out 'title="meter_calibrate, meter_clear">missing in 2<'
browse '?filter=CALIBRATE+static'
contains out '<span id="shown">1 shown</span>'
grep -v 'hidden=""' out | grep -q '<article.*meter_calibrate' || fail "the filter hid the wrong finding"
browse '?sort=Where'
[ "$(grep -o '<td>meter.c:[0-9]*' out | xargs)" = "<td>meter.c:49 <td>meter.c:57" ] || fail "the causes were not sorted"
