// What explore.sh measures. LASTZERO is after Abdulla and others, "Optimal dynamic partial order
// reduction", 2014.
#include <pthread.h>

static volatile long cells[SIZE + 1];

#if defined(WRITERS)
#define THREADS 2
static void *work(void *number)
{
	for (int i = 0; i < SIZE; i++)
		cells[0] = i;
	return number;
}
#elif defined(READERS)
#define THREADS (SIZE + 1)
static void *work(void *number)
{
	if (number)
		(void)cells[0];
	else
		cells[0] = 1;
	return 0;
}
#else
#define THREADS (SIZE + 1)
static void *work(void *number)
{
	long i = (long)number;

	if (i > 0)
		cells[i] = cells[i - 1] + 1;
	else
		for (i = SIZE; cells[i] != 0; i--)
			;
	return 0;
}
#endif

int main(void)
{
	pthread_t threads[THREADS];

	for (long i = 0; i < THREADS; i++)
		pthread_create(&threads[i], 0, work, (void *)i);
	for (long i = 0; i < THREADS; i++)
		pthread_join(threads[i], 0);
	return 0;
}
