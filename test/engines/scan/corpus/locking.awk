# awk -f locking.awk FILE...
# For each function: its file and name, its number of lines, the locks that it takes or asserts, and
# two checksums of its lines. Only the second depends on where a lock is taken or released.
function weigh(line) {
	if (!(line in weights))
		weights[line] = length(line) * 7919 + index(line, "(") * 131 + index(line, "=")
	return weights[line]
}
FNR == 1 { split("", weights) }
/^[A-Za-z_].*\(/ && !/;$/ {
	name = $0
	sub(/\(.*/, "", name)
	sub(/.*[^A-Za-z0-9_]/, "", name)
}
/^\{/ {
	locks = " "
	lines = sum = places = 0
}
/^\t/ {
	line = $0
	gsub(/[ \t]/, "", line)
	lines++
	sum += weigh(line)
	if (line ~ /(spin|mutex|read|write)_(un)?lock|down_(read|write)/)
		places += sum
	if (match(line, /((spin|mutex|read|write)_lock[a-z_]*|down_(read|write)|guard|assert_held)\(.*/) &&
	    line !~ /rcu/) {
		lock = substr(line, RSTART)
		sub(/guard\([a-z_]*[,)]\(?/, "(", lock)
		sub(/^[^(]*\(/, "", lock)
		sub(/[,)].*/, "", lock)
		sub(/.*[^A-Za-z0-9_]/, "", lock)
		if (lock != "" && !index(locks, " " lock " "))
			locks = locks lock " "
	}
}
/^\}/ && name != "" {
	print FILENAME ":" name "\t" lines "\t" locks "\t" sum "\t" places
	name = ""
}
