// Where shared memory can be, and the ways to touch it.
// sc heap: assertion
// sc stack: assertion
// sc halves: assertion
// sc neighbours: clean
// sc vector: clean
// sc memset: assertion
// sc strcpy: assertion
// sc null: crash
// tso publish: clean
// pso publish: assertion
#include <assert.h>
#include <emmintrin.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>

union shared {
	volatile __m128i vector;
	volatile long words[8];
	volatile int halves[16];
	char text[64];
};

static union shared global;
static long *volatile pointer = (long *)&global;
static volatile size_t length = sizeof(global) - 1;
static const char *volatile greeting = "a text that takes more than one store";
static const char *mode;

static int is(const char *name)
{
	return strcmp(mode, name) == 0;
}

static void *writer(void *argument)
{
	union shared *shared = argument;

	if (is("halves") || is("neighbours")) {
		shared->halves[0]++;
		shared->halves[1] = is("halves");
	} else if (is("vector")) {
		shared->vector = _mm_set1_epi32(1);
	} else if (is("memset")) {
		memset(shared->text, 1, length);
	} else if (is("strcpy")) {
		strcpy(shared->text, greeting);
	} else if (is("null")) {
		pointer = 0;
	} else {
		shared->words[0] = 1;
		shared->words[1] = 1;
	}
	return 0;
}

int main(int argc, char **argv)
{
	union shared local = { 0 }, *shared = &global;
	pthread_t thread;

	mode = argv[argc - 1];
	if (is("heap") || is("stack"))
		shared = is("heap") ? calloc(1, sizeof(*shared)) : &local;
	pthread_create(&thread, 0, writer, shared);
	if (is("halves")) {
		assert(shared->words[0] != 1);
	} else if (is("neighbours")) {
		assert(++shared->halves[2] == 1);
	} else if (is("vector") || is("publish")) {
		if (shared->words[1])
			assert(shared->words[0]);
	} else if (is("memset") || is("strcpy")) {
		const size_t seen = strlen(shared->text);

		assert(seen == 0 || seen == (is("memset") ? length : strlen(greeting)));
	} else if (is("null")) {
		if (pointer)
			*pointer = 1;
	} else if (shared->words[0]) {
		assert(shared->words[1]);
	}
	pthread_join(thread, 0);
}
