/* SPDX-License-Identifier: MIT OR GPL-2.0 */
/*
 * A twin is a struct and two steps, which two threads repeat on one instance of it.
 *
 * The names of the members are the expectations, and check.sh reads them from the source:
 *
 *   racy*    really races, and must be reported
 *   safe*    is free of races, and must not be called one, even with --all
 *   hidden*  must be reported only with --all
 *
 * One called safe_unless_rt* is racy with PREEMPT_RT.
 * Any other member must stay out of the default view. One side of a racy or safe member holds a
 * lock even where it is of no use, because races with no lock at all are hidden anyway.
 */
#ifndef TWINS_HARNESS_H
#define TWINS_HARNESS_H

#include <linux/cleanup.h>
#include <linux/delay.h>
#include <linux/jiffies.h>
#include <linux/mutex.h>
#include <linux/rwsem.h>
#include <linux/slab.h>
#include <linux/spinlock.h>

#include "kernels.h"

struct twin {
	const char *name;
	size_t size;
	size_t lock_offset;
	struct lock_class_key *lock_class;	/* or lockdep would take all twins' locks for one */
	void (*init_lock)(void *lock, struct lock_class_key *class);
	int (*setup)(void *state);
	void (*first)(void *state);
	void (*second)(void *state);
	void (*teardown)(void *state);
	unsigned int second_period_ms;
};

/* Each module lists its topics. The list ends with NULL, and each topic with an empty twin. */
extern const struct twin *const twin_topics[];

#define TWIN_PERIOD_MS 100

/* The struct needs a member called lock, of any kind. Any of the functions may be NULL. */
#define TWIN(type, setup, first, second, teardown) \
	__TWIN(type, setup, first, second, teardown, TWIN_PERIOD_MS)

/* The same, but @second runs only once a second. */
#define RARE_TWIN(type, setup, first, second, teardown) \
	__TWIN(type, setup, first, second, teardown, MSEC_PER_SEC)

#define __TWIN_FUNCTION(result, type, function) \
	_Generic((function), result (*)(struct type *) : (void *)(function), void * : NULL)

#define __TWIN(type, _setup, _first, _second, _teardown, period_ms) {	\
	.name = #type,							\
	.size = sizeof(struct type),					\
	.lock_offset = offsetof(struct type, lock),			\
	.lock_class = &(struct lock_class_key){},			\
	.init_lock = _Generic(((struct type *)NULL)->lock,		\
			      spinlock_t : twin_init_spinlock,		\
			      raw_spinlock_t : twin_init_raw_spinlock,	\
			      rwlock_t : twin_init_rwlock,		\
			      struct mutex : twin_init_mutex,		\
			      struct rw_semaphore : twin_init_rwsem),	\
	.setup = __TWIN_FUNCTION(int, type, _setup),			\
	.first = __TWIN_FUNCTION(void, type, _first),			\
	.second = __TWIN_FUNCTION(void, type, _second),			\
	.teardown = __TWIN_FUNCTION(void, type, _teardown),		\
	.second_period_ms = period_ms,					\
}

void twin_init_spinlock(void *lock, struct lock_class_key *class);
void twin_init_raw_spinlock(void *lock, struct lock_class_key *class);
void twin_init_rwlock(void *lock, struct lock_class_key *class);
void twin_init_mutex(void *lock, struct lock_class_key *class);
void twin_init_rwsem(void *lock, struct lock_class_key *class);

/* Stands for a part of the kernel that no rule describes. */
#define unseen noinline __attribute__((disable_sanitizer_instrumentation))

/* Keeps a read whose value nothing needs. */
#define consume(value) asm volatile("" : : "r"(value))

/* Runs the next statement under the spinlock called lock, in any context. */
#define locked(state) scoped_guard(spinlock_irqsave, &(state)->lock)

/* The same for a raw spinlock, which keeps interrupts off with PREEMPT_RT too. */
#define raw_locked(state) scoped_guard(raw_spinlock_irqsave, &(state)->lock)

#define write_both_locked(state) do {	\
	locked(state) {			\
		(state)->racy++;	\
		(state)->safe++;	\
	}				\
} while (0)

#endif
