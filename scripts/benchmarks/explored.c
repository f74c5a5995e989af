// What explore.sh measures: kinds of program that papers on partial order reduction use. -D names
// one, and SIZE scales it. Each ends without a failure, so the whole of it has to be searched.
#include <assert.h>
#include <pthread.h>

#define COMPARE_AND_SWAP __sync_bool_compare_and_swap

static volatile long cells[64];

#if defined(FLOATING_READ)
/* One thread reads a cell at any time, and each of the others stores to it. */
#define THREADS (SIZE + 1)
static void run(long me)
{
	if (me)
		cells[0] = me;
	else
		assert(cells[0] <= SIZE);
}
#elif defined(READERS)
#define THREADS (SIZE + 1)
static void run(long me)
{
	if (me)
		assert(cells[0] <= 1);
	else
		cells[0] = 1;
}
#elif defined(LAST_ZERO)
/* After Abdulla and others, "Optimal dynamic partial order reduction", 2014. */
#define THREADS (SIZE + 1)
static void run(long me)
{
	if (me)
		cells[me] = cells[me - 1] + 1;
	else
		for (long i = SIZE; cells[i] != 0; i--)
			;
}
#elif defined(FIBONACCI)
#define THREADS 2
static void run(long me)
{
	for (int i = 0; i < SIZE; i++)
		cells[me] += cells[!me] + 1;
}
#elif defined(ROTATION)
/* Each thread moves the cell on from its own number, if it finds it there. */
#define THREADS SIZE
static void run(long me)
{
	COMPARE_AND_SWAP(&cells[0], me, me + 1);
}
#elif defined(MUTEX)
#define THREADS 2
static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;

static void run(long me)
{
	for (int i = 0; i < SIZE; i++) {
		pthread_mutex_lock(&mutex);
		cells[0] += me;
		pthread_mutex_unlock(&mutex);
	}
}
#elif defined(STACK)
/* Each thread pushes a node onto a lock-free stack. A node's cell has the one beneath it. */
#define THREADS SIZE
static void run(long me)
{
	long top;

	do
		cells[me + 1] = top = cells[0];
	while (!COMPARE_AND_SWAP(&cells[0], top, me + 1));
}
#endif

static void *work(void *number)
{
	run((long)number);
	return 0;
}

int main(void)
{
	pthread_t threads[THREADS];

	for (long i = 0; i < THREADS; i++)
		pthread_create(&threads[i], 0, work, (void *)i);
	for (long i = 0; i < THREADS; i++)
		pthread_join(threads[i], 0);
	assert(cells[0] >= 0);
	return 0;
}
