// The corners of POSIX and of the kernel's interface, as glibc and Linux have them.
// tso recursive: clean
// tso error-checking: clean
// tso robust: clean
// tso not-recoverable: clean
// tso not-recoverable-and-tried: deadlock
// tso abandoned: deadlock
// tso rwlock-errors: clean
// tso read-twice: clean
// tso read-twice-behind-writer: deadlock
// tso joins: clean
// tso wait-in-if: assertion
// tso wait-in-while: clean
// tso clock-after-flag: clean
// tso clock-unordered: assertion
// tso futex-count: clean
// tso futex-bitset: clean
// tso futex-wrong-bit: deadlock
// tso futex-private: deadlock
// tso exit-wakes: clean
// tso bad-sleep: clean
// tso looked-at: deadlock
// sc spin-unlock: clean
// tso spin-unlock: assertion
// pso spin-unlock: assertion
// pso spin-guarded: clean
// tso membarrier: clean
// pso membarrier: clean
// tso no-membarrier: assertion
#define _GNU_SOURCE
#include <assert.h>
#include <errno.h>
#include <linux/futex.h>
#include <linux/membarrier.h>
#include <pthread.h>
#include <semaphore.h>
#include <string.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

static const char *mode;
static pthread_mutex_t mutex;
static pthread_cond_t changed = PTHREAD_COND_INITIALIZER;
static pthread_rwlock_t rwlock;
static pthread_spinlock_t spinlocks[2][16];
static sem_t gate;
static volatile long flags[2], seen[2], stamp;
static int word;

static int is(const char *name)
{
	return strcmp(mode, name) == 0;
}

static long now(void)
{
	struct timespec time;

	clock_gettime(CLOCK_MONOTONIC, &time);
	return time.tv_sec * 1000 + time.tv_nsec / 1000000;
}

static struct timespec *in_a_minute(struct timespec *time)
{
	clock_gettime(CLOCK_REALTIME, time);
	time->tv_sec += 60;
	return time;
}

static long futex(int command, int value, int bitset)
{
	return syscall(SYS_futex, &word, command, value, 0, 0, bitset);
}

/* A long timeout fires only when all the other threads wait. */
static void let_the_others_wait(void)
{
	struct timespec time;

	assert(sem_timedwait(&gate, in_a_minute(&time)) == -1 && errno == ETIMEDOUT);
}

static void store_then_load(long me)
{
	if (is("spin-unlock") || is("spin-guarded")) {
		pthread_spin_lock(spinlocks[is("spin-unlock") && me]);
		flags[me] = 1;
		pthread_spin_unlock(spinlocks[is("spin-unlock") && me]);
	} else {
		flags[me] = 1;
	}
	if (is("membarrier") && !me)
		assert(syscall(SYS_membarrier, MEMBARRIER_CMD_PRIVATE_EXPEDITED, 0, 0) == 0);
	seen[me] = flags[!me];
}

static void *other(void *argument)
{
	const struct timespec bad = { 0, -1 };

	if (is("recursive") || is("error-checking")) {
		assert(pthread_mutex_unlock(&mutex) == EPERM);
		assert(pthread_cond_wait(&changed, &mutex) == EPERM);
		assert(pthread_mutex_trylock(&mutex) == EBUSY);
		assert(pthread_mutex_timedlock(&mutex, &bad) == EINVAL);
	} else if (is("robust") || strstr(mode, "not-recoverable") || is("abandoned")) {
		pthread_mutex_lock(&mutex);
		sem_post(&gate);
	} else if (strstr(mode, "read-twice")) {
		pthread_rwlock_wrlock(&rwlock);
		pthread_rwlock_unlock(&rwlock);
	} else if (is("joins")) {
		sem_wait(&gate);
	} else if (strstr(mode, "wait-in")) {
		pthread_mutex_lock(&mutex);
		flags[0] = 1;
		pthread_cond_signal(&changed);
		pthread_mutex_unlock(&mutex);
	} else if (strstr(mode, "clock")) {
		sleep(is("clock-after-flag"));
		stamp = now();
	} else if (strstr(mode, "futex")) {
		assert(futex(FUTEX_WAIT_BITSET, 0, (long)argument) == 0);
	} else if (is("exit-wakes")) {
		syscall(SYS_set_tid_address, &word);
	} else if (is("bad-sleep")) {
		assert(nanosleep(&bad, 0) == -1 && errno == EINVAL);
	} else if (is("looked-at")) {
		sem_getvalue(&gate, &word);
	} else if (!is("rwlock-errors")) {
		store_then_load(1);
	}
	return argument;
}

static void set_up(void)
{
	pthread_mutexattr_t kind;
	pthread_rwlockattr_t preference;

	pthread_mutexattr_init(&kind);
	if (is("recursive") || is("error-checking"))
		pthread_mutexattr_settype(&kind, is("recursive") ? PTHREAD_MUTEX_RECURSIVE : PTHREAD_MUTEX_ERRORCHECK);
	if (is("robust") || strstr(mode, "not-recoverable"))
		pthread_mutexattr_setrobust(&kind, PTHREAD_MUTEX_ROBUST);
	pthread_mutex_init(&mutex, &kind);
	pthread_rwlockattr_init(&preference);
	if (is("read-twice-behind-writer"))
		pthread_rwlockattr_setkind_np(&preference, PTHREAD_RWLOCK_PREFER_WRITER_NONRECURSIVE_NP);
	pthread_rwlock_init(&rwlock, &preference);
	pthread_spin_init(spinlocks[0], 0);
	pthread_spin_init(spinlocks[1], 0);
	sem_init(&gate, 0, 0);
	word = is("exit-wakes");
	if (is("membarrier")) {
		assert(syscall(SYS_membarrier, MEMBARRIER_CMD_PRIVATE_EXPEDITED, 0, 0) == -1 && errno == EPERM);
		syscall(SYS_membarrier, MEMBARRIER_CMD_REGISTER_PRIVATE_EXPEDITED, 0, 0);
	}
	if (is("recursive") || is("error-checking")) {
		pthread_mutex_lock(&mutex);
		assert(pthread_mutex_lock(&mutex) == (is("recursive") ? 0 : EDEADLK));
		assert(pthread_mutex_destroy(&mutex) == EBUSY);
	}
}

static void wake_waiters(void)
{
	pthread_t second, third;

	pthread_create(&second, 0, other, (void *)2);
	pthread_create(&third, 0, other, (void *)2);
	let_the_others_wait();
	if (is("futex-count")) {
		assert(futex(FUTEX_WAKE, 2, 0) == 2);
		assert(futex(FUTEX_WAKE, 2, 0) == 1);
	} else if (is("futex-private")) {
		assert(futex(FUTEX_WAKE_PRIVATE, 9, 0) == 0);
	} else {
		assert(futex(FUTEX_WAKE_BITSET, 1, 2) == 1);
		assert(futex(FUTEX_WAKE_BITSET, 9, 6) == 1);
		futex(FUTEX_WAKE_BITSET, 9, is("futex-bitset") ? 1 : 6);
	}
	pthread_join(second, 0);
	pthread_join(third, 0);
}

int main(int argc, char **argv)
{
	struct timespec time;
	pthread_t thread;
	void *result = 0;
	long start, later;

	mode = argv[argc - 1];
	set_up();
	start = now();
	pthread_create(&thread, 0, other, (void *)1);
	if (is("robust") || strstr(mode, "not-recoverable") || is("abandoned")) {
		sem_wait(&gate);
		assert(pthread_mutex_lock(&mutex) == EOWNERDEAD);
		assert(strstr(mode, "not-recoverable") || pthread_mutex_consistent(&mutex) == 0);
		pthread_mutex_unlock(&mutex);
		assert(!strstr(mode, "tried") || pthread_mutex_trylock(&mutex) == ENOTRECOVERABLE);
		assert(pthread_mutex_lock(&mutex) == (is("robust") ? 0 : ENOTRECOVERABLE));
	} else if (is("rwlock-errors")) {
		pthread_rwlock_wrlock(&rwlock);
		assert(pthread_rwlock_rdlock(&rwlock) == EDEADLK && pthread_rwlock_wrlock(&rwlock) == EDEADLK);
		assert(pthread_rwlock_tryrdlock(&rwlock) == EBUSY);
	} else if (strstr(mode, "read-twice")) {
		pthread_rwlock_rdlock(&rwlock);
		pthread_rwlock_rdlock(&rwlock);
		pthread_rwlock_unlock(&rwlock);
		pthread_rwlock_unlock(&rwlock);
	} else if (is("joins")) {
		assert(pthread_tryjoin_np(thread, 0) == EBUSY);
		assert(pthread_timedjoin_np(thread, 0, in_a_minute(&time)) == ETIMEDOUT);
		assert(now() - start >= 60000);
		sem_post(&gate);
		assert(pthread_timedjoin_np(thread, &result, in_a_minute(&time)) == 0 && result);
		return 0;
	} else if (strstr(mode, "wait-in")) {
		pthread_mutex_lock(&mutex);
		while (!flags[0]) {
			pthread_cond_wait(&changed, &mutex);
			assert(flags[0] || is("wait-in-while"));
		}
		pthread_mutex_unlock(&mutex);
	} else if (is("clock-after-flag")) {
		while (!stamp)
			;
		assert(now() >= stamp && stamp - start >= 1000);
	} else if (is("clock-unordered")) {
		later = now();
		pthread_join(thread, 0);
		assert(later <= stamp);
		return 0;
	} else if (strstr(mode, "futex")) {
		wake_waiters();
	} else if (is("looked-at")) {
		while (sem_trywait(&gate))
			;
	} else if (is("exit-wakes")) {
		while (__atomic_load_n(&word, __ATOMIC_SEQ_CST))
			futex(FUTEX_WAIT, 1, 0);
		return 0;
	} else if (strstr(mode, "spin") || strstr(mode, "membarrier")) {
		store_then_load(0);
		pthread_join(thread, 0);
		assert(seen[0] || seen[1]);
		return 0;
	}
	pthread_join(thread, 0);
}
