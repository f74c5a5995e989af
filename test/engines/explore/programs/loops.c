// Ways to wait in a loop. Each must end complete, and find what only some round can show.
// tso cached: clean
// tso cached-for-ever: deadlock
// tso overwritten-thrice: assertion
// tso back-off: clean
// tso unfenced-back-off: assertion
// tso count-down: clean
// tso tries: clean
// tso gives-up: assertion
// tso tries-matter: assertion
// tso tries-compared: clean
// tso last-try-looks-lost: assertion
// tso sum: assertion
// tso zeros: assertion
// tso samples: assertion
// tso misses: assertion
// tso phases: clean
// tso try-lock: clean
// tso statistics: clean
// tso statistics-for-ever: deadlock
// tso yields: clean
// tso sleeps: clean
// tso deadline: clean
// tso deadline-passes: assertion
// tso watchdog: clean
#include <assert.h>
#include <pthread.h>
#include <sched.h>
#include <semaphore.h>
#include <stdio.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

static const char *mode;
static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
static sem_t sleeper;
static volatile long ready, cached, wants[2], inside, left = 12;

static int is(const char *name)
{
	return strcmp(mode, name) == 0;
}

static void back_off(int me)
{
	const int fences = is("back-off");

	for (;;) {
		wants[me] = 1;
		if (fences)
			__sync_synchronize();
		if (!wants[!me])
			break;
		wants[me] = 0;
	}
	assert(inside++ == 0);
	inside--;
	wants[me] = 0;
}

static void *other(void *unused)
{
	int overwritten = 0;

	if (strstr(mode, "back-off")) {
		back_off(1);
	} else if (is("overwritten-thrice")) {
		for (int i = 0; i < 3; i++) {
			cached = 7;
			overwritten += cached != 7;
		}
		assert(overwritten < 3);
	} else if (is("try-lock")) {
		pthread_mutex_lock(&mutex);
		pthread_mutex_unlock(&mutex);
	} else if (is("phases")) {
		ready = -1;
	} else if (is("count-down")) {
		(void)left;
	}
	if (strstr(mode, "cached"))
		cached = 0;
	ready = !strstr(mode, "for-ever") && !is("deadline-passes");
	sem_post(&sleeper);
	return unused;
}

static int poll_ready(int most)
{
	for (int tries = 0; tries < most; tries++)
		if (ready > 0)
			return 1;
	return 0;
}

static void count_tries(void)
{
	int tries, sum = 0;
	long samples[8];

	if (is("tries") || is("phases")) {
		if (!poll_ready(5000))
			sem_wait(&sleeper);
		assert(ready == 1);
	} else if (is("gives-up")) {
		assert(poll_ready(5000));
	} else if (is("tries-matter")) {
		for (tries = 0; tries < 100 && !ready; tries++)
			;
		assert(tries != 57);
	} else if (is("tries-compared")) {
		for (tries = 0; tries < 100000 && !ready; tries++)
			;
		if (tries == 100000)
			sem_wait(&sleeper);
		assert(ready);
	} else if (is("last-try-looks-lost")) {
		for (tries = 0; tries++ < 50 && !(sum = ready);)
			;
		assert(!sum || tries < 50);
	} else if (is("sum") || is("zeros")) {
		const long zeros = is("zeros");

		for (tries = 0; tries < 100; tries++)
			sum += ready ^ zeros;
		assert(sum != 42);
	} else if (is("samples")) {
		memset(samples, 0, sizeof(samples));
		for (tries = 0; tries < 8; tries++)
			samples[tries] = ready;
		assert(samples[5] == samples[6]);
	} else if (is("misses")) {
		for (tries = 0; tries < 5; tries++)
			sum += !poll_ready(20);
		assert(sum != 3);
	} else if (is("try-lock")) {
		for (tries = 0; pthread_mutex_trylock(&mutex); tries++)
			if (tries == 1000) {
				pthread_mutex_lock(&mutex);
				break;
			}
		pthread_mutex_unlock(&mutex);
	}
}

static void wait_without_end(void)
{
	const time_t start = time(0);
	volatile unsigned spins = 0;

	if (strstr(mode, "statistics")) {
		while (!ready)
			spins++;
		printf("%u spins\n", spins);
	} else if (is("yields")) {
		while (!ready)
			if (++spins > 50)
				sched_yield();
	} else if (is("sleeps")) {
		while (!ready)
			usleep(1000);
	} else if (strstr(mode, "deadline")) {
		while (!ready)
			assert(time(0) - start < 5);
	} else if (is("watchdog")) {
		for (int tries = 0; !ready; tries++) {
			assert(tries < 500);
			usleep(10000);
		}
	}
}

int main(int argc, char **argv)
{
	pthread_t thread;

	mode = argv[argc - 1];
	sem_init(&sleeper, 0, 0);
	pthread_create(&thread, 0, other, 0);
	if (strstr(mode, "cached")) {
		do
			cached = ready;
		while (!cached);
	} else if (is("overwritten-thrice")) {
		while (!ready)
			cached = 0;
	} else if (strstr(mode, "back-off")) {
		back_off(0);
	} else if (is("count-down")) {
		while (__sync_sub_and_fetch(&left, 1))
			;
	}
	count_tries();
	wait_without_end();
	pthread_join(thread, 0);
}
