// The order of two stores shows only after both threads have been joined.
// sc load: assertion
// tso load: assertion
// sc second-half: assertion
// sc atomic: assertion
// sc unaligned: assertion
// sc length: assertion
// sc printed: assertion
// sc next-round: assertion
// sc unread: clean
#include <assert.h>
#include <pthread.h>
#include <stdio.h>
#include <string.h>

static union {
	volatile int halves[4];
	char text[16];
	struct __attribute__((packed)) {
		char before[7];
		volatile short across;
	};
} shared __attribute__((aligned(8))) = { .text = "........" };
static const char *mode;

static int is(const char *name)
{
	return strcmp(mode, name) == 0;
}

static void *store(void *value)
{
	shared.halves[is("second-half") ? 3 : 2] = (long)value;
	return 0;
}

/* The first execution leaves 0 there. */
static void store_in_two_threads(void)
{
	pthread_t threads[2];

	for (long i = 0; i < 2; i++)
		pthread_create(&threads[i], 0, store, (void *)(1 - i));
	for (int i = 0; i < 2; i++)
		pthread_join(threads[i], 0);
}

int main(int argc, char **argv)
{
	mode = argv[argc - 1];
	store_in_two_threads();
	if (is("load"))
		assert(shared.halves[2] == 0);
	if (is("second-half"))
		assert(shared.halves[2] == 0 && shared.halves[3] == 0);
	if (is("atomic"))
		assert(__atomic_fetch_add(&shared.halves[2], 1, __ATOMIC_SEQ_CST) == 0);
	if (is("unaligned"))
		assert(shared.across == '.');
	if (is("length"))
		assert(strlen(shared.text) == 8);
	if (is("printed"))
		assert(printf("%s\n", shared.text) == 9);
	if (is("next-round") && shared.halves[2] == 0) {
		store_in_two_threads();
		assert(shared.halves[2] == 0);
	}
}
