# awk -f score.awk VERDICTS.tsv [FINDINGS.tsv]
# Gives the figures of the judged findings, or of those among FINDINGS that have a verdict. Both
# begin with the columns driver, id, view and evidence. Fails if more than 5% are false, or
# -v percent=N, or if so many have no verdict that the figure says little.
BEGIN { FS = "\t"; percent = percent ? percent : 5 }
/^#/ { next }
FILENAME == ARGV[1] {
	verdict[$1, $2] = $8
	if (ARGC > 2)
		next
}
!(($1, $2) in verdict) {
	if ($3 == "default") {
		print "unjudged: " $0
		unjudged++
	}
	next
}
$3 == "default" {
	drivers += !seen[$1]++
	shown++
	count[verdict[$1, $2]]++
	witnessed += $4 == "witnessed" && verdict[$1, $2] != "false"
	next
}
{
	hidden[$3]++
	hidden_true[$3] += verdict[$1, $2] != "false"
}
END {
	printf "%d default findings of %d drivers: %d false, %d benign, %d harmful; %d unjudged\n",
		shown, drivers, count["false"], count["benign"], count["harmful"], unjudged
	printf "%d of the %d true ones are witnessed\n", witnessed, shown - count["false"]
	for (kind in hidden)
		printf "%d of %d hidden as %s are true\n", hidden_true[kind], hidden[kind], kind
	exit shown == 0 || count["false"] * 100 > shown * percent || unjudged * 4 > shown
}
