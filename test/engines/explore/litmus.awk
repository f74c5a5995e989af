# Writes each test of litmus.tsv as a C program, NAME.c, which asserts that its outcome did not happen.
BEGIN { FS = "\t" }
/^#/ { next }
{
	file = $1 ".c"
	print "#include <assert.h>\n#include <pthread.h>\nvolatile long x, y;\nlong a, b, c, d;" >file
	threads = split($2, bodies, / \|\| /)
	for (t = 1; t <= threads; t++) {
		body = bodies[t]
		gsub(/ /, "; ", body)
		gsub(/F/, "__asm__ volatile(\"mfence\" ::: \"memory\")", body)
		print "static void *t" t "(void *unused) { " body "; return unused; }" >file
	}
	print "int main(void) {\n  pthread_t ids[" threads + 1 "];" >file
	for (t = 1; t <= threads; t++)
		print "  pthread_create(&ids[" t "], 0, t" t ", 0);" >file
	for (t = 1; t <= threads; t++)
		print "  pthread_join(ids[" t "], 0);" >file
	outcome = $3
	gsub(/ /, " \\&\\& ", outcome)
	gsub(/=/, " == ", outcome)
	print "  assert(!(" outcome "));\n}" >file
	close(file)
}
