// Dekker's lock. With an argument, it has the fences that a store buffer calls for.
// sc: clean
// tso: assertion
// tso fenced: clean
// pso fenced: clean
#include <assert.h>
#include <pthread.h>

static volatile int wants[2], turn, inside;
static int fenced;

static void fence(void)
{
	if (fenced)
		__asm__ volatile("mfence" ::: "memory");
}

static void *contend(void *argument)
{
	const int me = argument != 0, other = !me;

	wants[me] = 1;
	fence();
	while (wants[other]) {
		if (turn == me)
			continue;
		wants[me] = 0;
		while (turn != me)
			;
		wants[me] = 1;
		fence();
	}
	inside++;
	assert(inside == 1);
	inside--;
	fence();
	turn = other;
	wants[me] = 0;
	return 0;
}

int main(int argc, char **argv)
{
	pthread_t thread;

	fenced = argc > 1;
	pthread_create(&thread, 0, contend, argv);
	contend(0);
	pthread_join(thread, 0);
}
