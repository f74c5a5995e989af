// random_threads SEED [RUNS]
// A small program of pthread calls, made up from the seed. Its outcome is what each call returned and
// what each thread read. With RUNS it runs that often, with random delays, and prints each outcome.
// Without, it runs once and fails an assertion that names the outcome.
#define _GNU_SOURCE
#include <assert.h>
#include <errno.h>
#include <pthread.h>
#include <sched.h>
#include <semaphore.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

enum { THREADS = 3, CALLS = 3 };
enum call {
	LOAD, STORE, ADD, LOCKED_ADD, TRY_LOCK, TIMED_LOCK, LOCK_TWICE, UNLOCK_UNOWNED, ABANDON, READ_LOCK,
	WRITE_LOCK, TRY_READ, TRY_WRITE, POST, TRY_TAKE, TIMED_TAKE, SIGNAL, TIMED_WAIT, SPIN, TRY_SPIN, KINDS
};

static enum call calls[THREADS][CALLS];
static char outcomes[THREADS][64];
static int type, is_robust, prefers_writers, delays;
static volatile long plain, guarded, read_mostly;
static pthread_mutex_t mutex;
static pthread_rwlock_t rwlock;
static pthread_cond_t changed;
static pthread_spinlock_t spinlock;
static pthread_barrier_t start;
static sem_t semaphore;
static __thread char *notes;
static __thread unsigned noise;
static __thread int has_timed;

static long note(long value)
{
	notes += sprintf(notes, "%ld,", value);
	return value;
}

static void delay(void)
{
	const struct timespec nap = { 0, 20000 };

	if (delays && rand_r(&noise) % 3 == 0)
		rand_r(&noise) % 2 ? sched_yield() : nanosleep(&nap, 0);
}

/* One in each thread, as no more may fire early in a search. */
static struct timespec *soon(struct timespec *time)
{
	clock_gettime(CLOCK_REALTIME, time);
	time->tv_nsec += time->tv_nsec < 999000000 ? 200000 : 0;
	has_timed = 1;
	return time;
}

/* Whether the call has taken the mutex. */
static int has(int error)
{
	if (note(error) == EOWNERDEAD && type != PTHREAD_MUTEX_RECURSIVE)
		pthread_mutex_consistent(&mutex);
	return error == 0 || error == EOWNERDEAD;
}

static void use_mutex(enum call call, struct timespec *time)
{
	const int knows_owner = type != PTHREAD_MUTEX_NORMAL;

	if (call == UNLOCK_UNOWNED && (knows_owner || is_robust))
		note(pthread_mutex_unlock(&mutex));
	if (!has(call == TRY_LOCK   ? pthread_mutex_trylock(&mutex) :
		 call == TIMED_LOCK ? pthread_mutex_timedlock(&mutex, soon(time)) : pthread_mutex_lock(&mutex)))
		return;
	delay();
	note(guarded++);
	if (call == LOCK_TWICE && has(knows_owner ? pthread_mutex_lock(&mutex) : pthread_mutex_trylock(&mutex)))
		note(pthread_mutex_unlock(&mutex));
	if (call == ABANDON && is_robust)
		pthread_exit(0);
	if (call == SIGNAL)
		pthread_cond_signal(&changed);
	if (call == TIMED_WAIT) {
		const int error = pthread_cond_timedwait(&changed, &mutex, soon(time));

		if (!has(error) && error != ETIMEDOUT)
			return;
		note(guarded);
	}
	note(pthread_mutex_unlock(&mutex));
}

static void use_rwlock(enum call call)
{
	const int writes = call == WRITE_LOCK || call == TRY_WRITE;
	int (*const lock[])(pthread_rwlock_t *) = { pthread_rwlock_rdlock, pthread_rwlock_wrlock,
						    pthread_rwlock_tryrdlock, pthread_rwlock_trywrlock };

	if (note(lock[call - READ_LOCK](&rwlock)))
		return;
	delay();
	note(writes ? read_mostly++ : read_mostly);
	if (call == WRITE_LOCK)
		note(pthread_rwlock_rdlock(&rwlock));
	pthread_rwlock_unlock(&rwlock);
}

static void *work(void *number)
{
	const long me = (long)number;
	struct timespec time;

	notes = outcomes[me];
	noise = delays * THREADS + me;
	if (delays)
		pthread_barrier_wait(&start);
	for (int i = 0; i < CALLS - (me != 0); i++) {
		const enum call call = calls[me][i];

		delay();
		if (has_timed && (call == TIMED_LOCK || call == TIMED_TAKE || call == TIMED_WAIT))
			continue;
		if (call == LOAD)
			note(plain);
		else if (call == STORE)
			plain = 10 * (me + 1);
		else if (call == ADD)
			note(__sync_fetch_and_add(&plain, 1));
		else if (call >= READ_LOCK && call <= TRY_WRITE)
			use_rwlock(call);
		else if (call == POST)
			sem_post(&semaphore);
		else if (call == TRY_TAKE || call == TIMED_TAKE)
			note((call == TRY_TAKE ? sem_trywait(&semaphore) : sem_timedwait(&semaphore, soon(&time))) ? errno : 0);
		else if (call < SPIN)
			use_mutex(call, &time);
		else if (!note(call == SPIN ? pthread_spin_lock(&spinlock) : pthread_spin_trylock(&spinlock)))
			delay(), plain = plain + 100, pthread_spin_unlock(&spinlock);
	}
	return 0;
}

static void run(char *outcome)
{
	pthread_rwlockattr_t preference;
	pthread_mutexattr_t kind;
	pthread_t threads[THREADS];

	pthread_mutexattr_init(&kind);
	pthread_mutexattr_settype(&kind, type);
	pthread_mutexattr_setrobust(&kind, is_robust);
	pthread_mutex_init(&mutex, &kind);
	pthread_rwlockattr_init(&preference);
	pthread_rwlockattr_setkind_np(&preference, prefers_writers ? PTHREAD_RWLOCK_PREFER_WRITER_NONRECURSIVE_NP : 0);
	pthread_rwlock_init(&rwlock, &preference);
	pthread_cond_init(&changed, 0);
	pthread_spin_init(&spinlock, 0);
	pthread_barrier_init(&start, 0, THREADS);
	sem_init(&semaphore, 0, 0);
	plain = guarded = read_mostly = 0;
	memset(outcomes, 0, sizeof(outcomes));
	for (long i = 0; i < THREADS; i++)
		pthread_create(&threads[i], 0, work, (void *)i);
	for (int i = 0; i < THREADS; i++)
		pthread_join(threads[i], 0);
	sprintf(outcome, "<%s %s %s %ld>", outcomes[0], outcomes[1], outcomes[2], plain);
}

int main(int argc, char **argv)
{
	unsigned seed = atoi(argv[1]) * 2654435761u;
	/* Most calls are of a few kinds that lie close, and so meet on one object. */
	const int near = rand_r(&seed) % KINDS;
	char outcome[256];

	type = rand_r(&seed) % 3;
	is_robust = rand_r(&seed) % 2;
	prefers_writers = rand_r(&seed) % 2;
	for (int i = 0; i < THREADS * CALLS; i++)
		calls[i / CALLS][i % CALLS] = (near + rand_r(&seed) % (rand_r(&seed) % 4 ? 5 : KINDS)) % KINDS;
	for (delays = argc > 2 ? atoi(argv[2]) : 0; delays > 0; delays--) {
		run(outcome);
		puts(outcome);
	}
	if (argc > 2)
		return 0;
	run(outcome);
	__assert_fail(outcome, "", 0, "");
}
