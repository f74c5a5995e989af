# awk -f score.awk VERDICTS.tsv [DRAWN.tsv]
# Holds the severity and the advice of the judged findings against their aims, and fails if one is
# missed. With DRAWN, the severities are that draw's. Both files begin with the columns driver, id,
# evidence and severity.
BEGIN { FS = "\t" }
/^#/ { next }
FILENAME == ARGV[1] {
	verdict[$1, $2] = $6
	advice[$8]++
	if (ARGC > 2)
		next
}
{
	findings++
	called[$4]++
}
($1, $2) in verdict {
	judged++
	judged_when_called[$4]++
	if (verdict[$1, $2] == "harmful") {
		harmful++
		harmful_called[$4]++
	}
}
function aim(part, whole, least, most, what) {
	is_met = whole > 0 && part >= least * whole && part <= most * whole
	printf "%d of %d %s%s\n", part, whole, what, is_met ? "" : ": MISSED"
	missed += !is_met
}
END {
	aim(judged, findings, 0.75, 1, "findings have a verdict")
	aim(harmful_called["harmful"], judged_when_called["harmful"], 0.5, 1, "that are called harmful are")
	aim(harmful_called["harmful"], harmful, 0.7, 1, "harmful ones are called so")
	aim(harmful_called["benign"], harmful, 0, 0.1, "harmful ones are called benign")
	aim(called["unclear"], findings, 0, 0.25, "are called unclear")
	aim(advice["right"], advice["right"] + advice["wrong"], 0.9, 1, "pieces of advice are right")
	exit missed || harmful < 20
}
