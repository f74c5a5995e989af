// Deferred cancellation, at each kind of cancellation point.
// tso condition: clean
// tso condition-left-locked: deadlock
// tso timed-condition: clean
// tso semaphore: clean
// tso posted-semaphore: assertion
// tso join: clean
// tso sleep: clean
// tso pause: clean
// tso test: clean
// tso disabled: clean
// tso disabled-for-ever: deadlock
// tso once-waiting: clean
#include <assert.h>
#include <pthread.h>
#include <semaphore.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t never = PTHREAD_COND_INITIALIZER;
static sem_t semaphore, is_waiting;
static pthread_t main_thread;
static const char *mode;

static int is(const char *name)
{
	return strcmp(mode, name) == 0;
}

static void unlock(void *unused)
{
	if (!is("condition-left-locked"))
		pthread_mutex_unlock(&mutex);
}

static void wait_for_ever(void)
{
	const struct timespec far = { time(0) + 3600 };

	pthread_mutex_lock(&mutex);
	sem_post(&is_waiting);
	pthread_cleanup_push(unlock, 0);
	for (;;)
		is("timed-condition") ? pthread_cond_timedwait(&never, &mutex, &far) : pthread_cond_wait(&never, &mutex);
	pthread_cleanup_pop(0);
}

static void *work(void *unused)
{
	if (strstr(mode, "disabled"))
		pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, 0);
	if (strstr(mode, "condition") || is("once-waiting"))
		wait_for_ever();
	else if (is("join"))
		pthread_join(main_thread, 0);
	else if (is("pause"))
		pause();
	else if (is("sleep") || is("test"))
		for (;;)
			is("sleep") ? (void)sleep(1) : pthread_testcancel();
	else
		sem_wait(&semaphore);
	return unused;
}

int main(int argc, char **argv)
{
	pthread_t thread;
	void *result;

	mode = argv[argc - 1];
	main_thread = pthread_self();
	sem_init(&semaphore, 0, 0);
	sem_init(&is_waiting, 0, 0);
	pthread_create(&thread, 0, work, 0);
	if (is("once-waiting")) {
		sem_wait(&is_waiting);
		pthread_mutex_lock(&mutex);
		pthread_mutex_unlock(&mutex);
	}
	pthread_cancel(thread);
	if (is("posted-semaphore") || is("disabled"))
		sem_post(&semaphore);
	pthread_join(thread, &result);
	assert((result == PTHREAD_CANCELED) == !(is("posted-semaphore") || is("disabled")));
	pthread_mutex_lock(&mutex);
}
