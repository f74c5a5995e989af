# awk -f list_locks.awk FUNCTIONS FILE...
# Prints the file, line and function of each plain lock call in one of these functions, and the last
# word of the lock's expression. Its unlock must be in the same function.
FILENAME == ARGV[1] {
	ran[$0]
	next
}
/^[A-Za-z_].*\(/ && !/;$/ {
	name = $0
	sub(/\(.*/, "", name)
	sub(/.*[^A-Za-z0-9_]/, "", name)
}
/^}/ { split("", waiting) }
/(spin|mutex)_(un)?lock[a-z_]*\(/ {
	lock = $0
	sub(/^[^(]*\(/, "", lock)
	sub(/[,)].*/, "", lock)
}
/^[ \t]*(spin|mutex)_lock[a-z_]*\(.*\);/ && name in ran { waiting[lock] = FNR }
/(spin|mutex)_unlock/ && lock in waiting {
	word = lock
	sub(/.*[^A-Za-z0-9_]/, "", word)
	print FILENAME, waiting[lock], name, word == "" ? "lock" : word
	delete waiting[lock]
}
