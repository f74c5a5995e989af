// liburcu's default flavour, whose readers rely on the writer's membarrier().
// tso whole: clean
// tso no-grace-period: assertion
// tso no-membarrier: fails
#define _GNU_SOURCE
#include <assert.h>
#include <dlfcn.h>
#include <linux/membarrier.h>
#include <pthread.h>
#include <stdarg.h>
#include <string.h>
#include <sys/syscall.h>
#include <urcu.h>

static struct item {
	volatile long is_live;
} old = { .is_live = 1 }, new = { .is_live = 1 }, *current = &old;
static const char *mode = "";

/* Takes the library's barrier out, by coming between it and the kernel. */
long syscall(long number, ...)
{
	static long (*real)(long, ...);
	long arguments[6];
	va_list list;

	va_start(list, number);
	for (int i = 0; i < 6; i++)
		arguments[i] = va_arg(list, long);
	va_end(list);
	if (number == SYS_membarrier && (int)arguments[0] == MEMBARRIER_CMD_PRIVATE_EXPEDITED &&
	    strcmp(mode, "no-membarrier") == 0)
		return 0;
	if (!real)
		real = dlsym(RTLD_NEXT, "syscall");
	return real(number, arguments[0], arguments[1], arguments[2], arguments[3], arguments[4], arguments[5]);
}

static void *read_current(void *unused)
{
	rcu_register_thread();
	rcu_read_lock();
	assert(rcu_dereference(current)->is_live);
	rcu_read_unlock();
	rcu_unregister_thread();
	return unused;
}

int main(int argc, char **argv)
{
	pthread_t reader;

	mode = argv[argc - 1];
	pthread_create(&reader, 0, read_current, 0);
	rcu_assign_pointer(current, &new);
	if (strcmp(mode, "no-grace-period") != 0)
		synchronize_rcu();
	old.is_live = 0;
	pthread_join(reader, 0);
}
