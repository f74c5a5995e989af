// Each way to wait, used rightly and wrongly.
// tso mutex: clean
// tso unguarded: assertion
// tso inversion: deadlock
// tso condition: clean
// tso lost-signal: deadlock
// tso rwlock: clean
// tso writing-reader: assertion
// tso semaphore: clean
// tso barrier: clean
// tso once: clean
// tso thread-local: clean
// tso spinlock: clean
// tso exchange-lock: clean
// pso exchange-lock: assertion
// tso endless-wait: deadlock
// tso detached: assertion
// tso unjoined: assertion
#include <assert.h>
#include <pthread.h>
#include <semaphore.h>
#include <string.h>

static pthread_mutex_t locks[2] = { PTHREAD_MUTEX_INITIALIZER, PTHREAD_MUTEX_INITIALIZER };
static pthread_cond_t changed = PTHREAD_COND_INITIALIZER;
static pthread_rwlock_t rwlock = PTHREAD_RWLOCK_INITIALIZER;
static pthread_once_t once = PTHREAD_ONCE_INIT;
static pthread_spinlock_t spinlock;
static pthread_barrier_t barrier;
static sem_t semaphore;
static volatile long count, taken, arrived[2];
static __thread volatile int own;
static const char *mode;

static int is(const char *name)
{
	return strcmp(mode, name) == 0;
}

static void count_both(void)
{
	count += 2;
}

static void *work(void *argument)
{
	const int me = argument != 0;

	if (is("mutex")) {
		pthread_mutex_lock(locks);
		count++;
		pthread_mutex_unlock(locks);
	} else if (is("inversion")) {
		pthread_mutex_lock(&locks[me]);
		pthread_mutex_lock(&locks[!me]);
		count++;
		pthread_mutex_unlock(&locks[!me]);
		pthread_mutex_unlock(&locks[me]);
	} else if (is("condition") || is("lost-signal")) {
		pthread_mutex_lock(locks);
		while (me && (count == 0 || (is("lost-signal") && !own++)))
			pthread_cond_wait(&changed, locks);
		count++;
		pthread_cond_signal(&changed);
		pthread_mutex_unlock(locks);
	} else if (is("rwlock") || is("writing-reader")) {
		(me && is("rwlock") ? pthread_rwlock_wrlock : pthread_rwlock_rdlock)(&rwlock);
		count++;
		pthread_rwlock_unlock(&rwlock);
	} else if (is("semaphore")) {
		sem_wait(&semaphore);
		count++;
		sem_post(&semaphore);
	} else if (is("barrier")) {
		arrived[me] = 1;
		if (pthread_barrier_wait(&barrier) == PTHREAD_BARRIER_SERIAL_THREAD)
			count_both();
		assert(arrived[!me]);
	} else if (is("once")) {
		pthread_once(&once, count_both);
		assert(count == 2);
	} else if (is("thread-local")) {
		__sync_fetch_and_add(&count, ++own);
	} else if (is("spinlock")) {
		pthread_spin_lock(&spinlock);
		count++;
		pthread_spin_unlock(&spinlock);
	} else if (is("exchange-lock") || is("endless-wait")) {
		while (__sync_lock_test_and_set(&taken, 1))
			__builtin_ia32_pause();
		count++;
		taken = is("endless-wait");
	} else if (is("detached") || is("unjoined")) {
		assert(count == 0);
	} else {
		count++;
	}
	return 0;
}

int main(int argc, char **argv)
{
	pthread_t first, second;

	mode = argv[argc - 1];
	sem_init(&semaphore, 0, 1);
	pthread_barrier_init(&barrier, 0, 2);
	pthread_spin_init(&spinlock, 0);
	pthread_create(&first, 0, work, 0);
	if (is("detached"))
		pthread_detach(first);
	if (is("detached") || is("unjoined")) {
		count = 1;
		return 0;
	}
	pthread_create(&second, 0, work, argv);
	pthread_join(first, 0);
	pthread_join(second, 0);
	assert(count == 2);
}
