# Blanks the lock call on line `at` and the unlocks that belong to it. Prints the source, and writes
# the section's last line to the file `extent`. Fails if the line is not a plain lock call.
function subject(line) {
	sub(/^[^(]*\(/, "", line)
	sub(/[,)].*/, "", line)
	return line
}
function blank() {
	sub(/(spin|mutex)_(un)?lock[a-z_]*\(.*\);/, ";")
}

NR == at && /^[ \t]*(spin|mutex)_lock[a-z_]*\(.*\);/ {
	lock = subject($0)
	open = 1
	blank()
}
open && (/^}/ || (/(spin|mutex)_lock/ && subject($0) == lock)) { open = 0 }
open && /(spin|mutex)_unlock/ && subject($0) == lock {
	last = NR
	blank()
}
{ print }
END {
	print last > extent
	exit !last
}
