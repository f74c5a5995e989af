// gcc's OpenMP.
// tso critical: clean
// tso reduction: clean
// tso unguarded: assertion
// tso barrier: clean
// tso no-barrier: assertion
#include <assert.h>
#include <omp.h>
#include <string.h>

static volatile long count, arrived[2];

int main(int argc, char **argv)
{
	const char *mode = argv[argc - 1];
	long sum = 0;

#pragma omp parallel num_threads(2) reduction(+ : sum)
	if (strcmp(mode, "critical") == 0) {
#pragma omp critical
		count++;
	} else if (strcmp(mode, "unguarded") == 0) {
		count++;
	} else if (strstr(mode, "barrier")) {
		arrived[omp_get_thread_num()] = 1;
		if (strcmp(mode, "barrier") == 0) {
#pragma omp barrier
		}
		sum += arrived[!omp_get_thread_num()];
	} else {
		sum++;
	}
	assert(count + sum == 2);
}
