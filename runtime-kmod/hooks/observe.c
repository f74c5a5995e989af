// SPDX-License-Identifier: MIT OR GPL-2.0
#define pr_fmt(fmt) "lockgap: " fmt

#include <linux/ftrace.h>
#include <linux/module.h>
#include <linux/rtmutex.h>
#include <linux/tracepoint.h>
#include <linux/ww_mutex.h>

#include "../compat.h"
#include "observe.h"
#include "observed.h"
#include "probes.h"

static bool observe;
module_param(observe, bool, 0444);
MODULE_PARM_DESC(observe, "Watch all of the kernel's locks, and check the rules against them");

bool lg_wants_to_observe(void)
{
	return observe;
}

#if defined(CONFIG_DYNAMIC_FTRACE_WITH_ARGS) && defined(CONFIG_QUEUED_SPINLOCKS)

#define LOOKUP_BITS 9
#define INSTRUCTION_BYTES 4

enum action { TAKES, TRIES, DROPS, DOWNGRADES };

struct lock_function {
	void *address;
	u8 action, type;
	bool is_shared;
};

/* Where one of these is inlined, a spinlock would be seen to be taken and never let go. */
#if defined(CONFIG_UNINLINE_SPIN_UNLOCK) && !defined(CONFIG_INLINE_SPIN_UNLOCK_IRQ) && \
	!defined(CONFIG_INLINE_READ_UNLOCK) && !defined(CONFIG_INLINE_SPIN_LOCK)
#define SEES_SPINLOCKS
#endif

static const struct lock_function functions[] = {
#ifdef SEES_SPINLOCKS
	{ _raw_spin_lock, TAKES, LG_SPINLOCK },
	{ _raw_spin_lock_bh, TAKES, LG_SPINLOCK },
	{ _raw_spin_lock_irq, TAKES, LG_SPINLOCK },
	{ _raw_spin_lock_irqsave, TAKES, LG_SPINLOCK },
	{ _raw_spin_trylock, TRIES, LG_SPINLOCK },
	{ _raw_spin_unlock, DROPS, LG_SPINLOCK },
	{ _raw_spin_unlock_bh, DROPS, LG_SPINLOCK },
	{ _raw_spin_unlock_irq, DROPS, LG_SPINLOCK },
	{ _raw_spin_unlock_irqrestore, DROPS, LG_SPINLOCK },
	{ _raw_spin_trylock_bh, TRIES, LG_SPINLOCK },
#ifdef LG_COUNTS_DISABLED_INTERRUPTS
	{ _raw_spin_lock_irq_disable, TAKES, LG_SPINLOCK },
	{ _raw_spin_unlock_irq_enable, DROPS, LG_SPINLOCK },
#endif
#ifdef CONFIG_DEBUG_LOCK_ALLOC
	{ _raw_spin_lock_nested, TAKES, LG_SPINLOCK },
	{ _raw_spin_lock_nest_lock, TAKES, LG_SPINLOCK },
	{ _raw_spin_lock_irqsave_nested, TAKES, LG_SPINLOCK },
#endif
#endif
#ifdef CONFIG_PREEMPT_RT
	{ rt_spin_lock, TAKES, LG_RT_MUTEX },
	{ rt_spin_trylock, TRIES, LG_RT_MUTEX },
	{ rt_spin_trylock_bh, TRIES, LG_RT_MUTEX },
	{ rt_spin_unlock, DROPS, LG_RT_MUTEX },
	{ rt_read_lock, TAKES, LG_RT_RWLOCK, true },
	{ rt_read_trylock, TRIES, LG_RT_RWLOCK, true },
	{ rt_read_unlock, DROPS, LG_RT_RWLOCK },
	{ rt_write_lock, TAKES, LG_RT_RWLOCK },
	{ rt_write_trylock, TRIES, LG_RT_RWLOCK },
	{ rt_write_unlock, DROPS, LG_RT_RWLOCK },
#ifdef CONFIG_DEBUG_LOCK_ALLOC
	{ rt_spin_lock_nested, TAKES, LG_RT_MUTEX },
	{ rt_spin_lock_nest_lock, TAKES, LG_RT_MUTEX },
	{ rt_write_lock_nested, TAKES, LG_RT_RWLOCK },
#endif
#elif defined(SEES_SPINLOCKS)
	{ _raw_read_lock, TAKES, LG_RWLOCK, true },
	{ _raw_read_lock_bh, TAKES, LG_RWLOCK, true },
	{ _raw_read_lock_irq, TAKES, LG_RWLOCK, true },
	{ _raw_read_lock_irqsave, TAKES, LG_RWLOCK, true },
	{ _raw_read_trylock, TRIES, LG_RWLOCK, true },
	{ _raw_read_unlock, DROPS, LG_RWLOCK },
	{ _raw_read_unlock_bh, DROPS, LG_RWLOCK },
	{ _raw_read_unlock_irq, DROPS, LG_RWLOCK },
	{ _raw_read_unlock_irqrestore, DROPS, LG_RWLOCK },
	{ _raw_write_lock, TAKES, LG_RWLOCK },
	{ _raw_write_lock_bh, TAKES, LG_RWLOCK },
	{ _raw_write_lock_irq, TAKES, LG_RWLOCK },
	{ _raw_write_lock_irqsave, TAKES, LG_RWLOCK },
	{ _raw_write_trylock, TRIES, LG_RWLOCK },
	{ _raw_write_unlock, DROPS, LG_RWLOCK },
	{ _raw_write_unlock_bh, DROPS, LG_RWLOCK },
	{ _raw_write_unlock_irq, DROPS, LG_RWLOCK },
	{ _raw_write_unlock_irqrestore, DROPS, LG_RWLOCK },
#ifdef CONFIG_DEBUG_LOCK_ALLOC
	{ _raw_write_lock_nested, TAKES, LG_RWLOCK },
#endif
#endif
#ifdef CONFIG_DEBUG_LOCK_ALLOC
	{ mutex_lock_nested, TAKES, LG_MUTEX },
	{ _mutex_lock_nest_lock, TAKES, LG_MUTEX },
	{ mutex_lock_interruptible_nested, TAKES, LG_MUTEX },
	{ lg_mutex_lock_killable_nested, TAKES, LG_MUTEX },
	{ mutex_lock_io_nested, TAKES, LG_MUTEX },
	{ down_read_nested, TAKES, LG_RWSEM, true },
	{ down_read_killable_nested, TAKES, LG_RWSEM, true },
	{ down_write_nested, TAKES, LG_RWSEM },
	{ down_write_killable_nested, TAKES, LG_RWSEM },
	{ _down_write_nest_lock, TAKES, LG_RWSEM },
#else
	{ mutex_lock, TAKES, LG_MUTEX },
	{ mutex_lock_interruptible, TAKES, LG_MUTEX },
	{ mutex_lock_killable, TAKES, LG_MUTEX },
	{ mutex_lock_io, TAKES, LG_MUTEX },
#endif
	{ lg_mutex_trylock, TRIES, LG_MUTEX },
	{ mutex_unlock, DROPS, LG_MUTEX },
	{ ww_mutex_lock, TAKES, LG_MUTEX },
	{ ww_mutex_lock_interruptible, TAKES, LG_MUTEX },
	{ ww_mutex_trylock, TRIES, LG_MUTEX },
	{ ww_mutex_unlock, DROPS, LG_MUTEX },
#ifdef CONFIG_RT_MUTEXES
#ifdef CONFIG_DEBUG_LOCK_ALLOC
	{ rt_mutex_lock_nested, TAKES, LG_RT_MUTEX },
#else
	{ rt_mutex_lock, TAKES, LG_RT_MUTEX },
#endif
	{ rt_mutex_lock_interruptible, TAKES, LG_RT_MUTEX },
	{ rt_mutex_trylock, TRIES, LG_RT_MUTEX },
	{ rt_mutex_unlock, DROPS, LG_RT_MUTEX },
#endif
	{ down_read, TAKES, LG_RWSEM, true },
	{ down_read_interruptible, TAKES, LG_RWSEM, true },
	{ down_read_killable, TAKES, LG_RWSEM, true },
	{ down_read_trylock, TRIES, LG_RWSEM, true },
	{ down_write, TAKES, LG_RWSEM },
	{ down_write_killable, TAKES, LG_RWSEM },
	{ down_write_trylock, TRIES, LG_RWSEM },
	{ downgrade_write, DOWNGRADES, LG_RWSEM },
	{ up_read, DROPS, LG_RWSEM },
	{ up_write, DROPS, LG_RWSEM },
};

/* By address. One ftrace_ops for all functions means that the kernel is patched only once. */
static struct place {
	unsigned long ip;
	const struct lock_function *function;
	/* Copies, for on_lock_function(). */
	bool takes_spinlock, drops_spinlock;
} lookup[1 << LOOKUP_BITS] __read_mostly;

static __always_inline struct place *place_of(unsigned long ip)
{
	unsigned int index = lg_hash(ip, LOOKUP_BITS);

	while (unlikely(lookup[index].ip != ip) && lookup[index].ip)
		index = (index + 1) % ARRAY_SIZE(lookup);
	return &lookup[index];
}

static noinline void note_call(unsigned long ip, unsigned long caller, unsigned long address)
{
	const struct lock_function *function = place_of(ip)->function;
	struct lg_observed_lock lock;

	if (unlikely(!function))
		return;
	lock = (struct lg_observed_lock){ address, caller, function->type, function->is_shared };
	preempt_disable_notrace();
	if (function->action == DROPS)
		lg_observed_drop(lock);
	else if (function->action == DOWNGRADES)
		lg_observed_downgrade(lock);
	else
		lg_observed_take(lock, function->action == TRIES);
	preempt_enable_notrace();
}

static void on_lock_function(unsigned long ip, unsigned long caller, struct ftrace_ops *ops,
			     struct ftrace_regs *registers)
{
	const struct place *place = place_of(ip);
	unsigned long lock = lg_first_argument(registers);

	/* The holder of a spinlock cannot be preempted. */
	if (place->drops_spinlock && lg_observed_drop_spinlock(lock))
		return;
	if (place->takes_spinlock) {
		bool is_noted;

		preempt_disable_notrace();
		is_noted = lg_observed_take_spinlock(lock, caller);
		preempt_enable_notrace();
		if (is_noted)
			return;
	}
	note_call(ip, caller, lock);
}

static void on_switch(void *data, bool is_preempted, struct task_struct *previous,
		      struct task_struct *next, unsigned int state)
{
	lg_observed_switch(is_preempted);
}

static struct ftrace_ops operations = { .func = on_lock_function };
static struct lg_probe switches = { "sched_switch", on_switch };

static void add_place(unsigned long ip, const struct lock_function *function)
{
	bool spins = function->type == LG_SPINLOCK;

	*place_of(ip) = (struct place){ ip, function, spins && function->action == TAKES,
					spins && function->action == DROPS };
}

static int attach(void)
{
	const struct lock_function *function;
	int error = lg_probe_attach(&switches) ? 0 : -EOPNOTSUPP;

	for (function = functions; !error && function < functions + ARRAY_SIZE(functions);
	     function++) {
		unsigned long address = (unsigned long)function->address;
		unsigned int offset;

		for (offset = 0; offset <= LG_FTRACE_OFFSET; offset += INSTRUCTION_BYTES)
			add_place(address + offset, function);
		error = ftrace_set_filter_ip(&operations, address, 0, 0);
	}
	return error ?: register_ftrace_function(&operations);
}

void lg_observe_start(void)
{
	int error = observe ? attach() : -ECANCELED;

	if (error) {
		if (observe)
			pr_notice("cannot watch the kernel's locks (%d); using the rules alone\n",
				  error);
		lg_observe_stop();
		return;
	}
#ifdef SEES_SPINLOCKS
	lg_observing = LOCKGAP_OBSERVING_ALL_LOCKS;
#else
	pr_notice("this kernel inlines its unlocks, so only sleeping locks are watched\n");
	lg_observing = LOCKGAP_OBSERVING_SLEEPING_LOCKS;
#endif
}

/* Whoever frees the lists waits for the probe first: see lg_allocators_stop(). */
void lg_observe_stop(void)
{
	if (lg_observing)
		unregister_ftrace_function(&operations);
	ftrace_free_filter(&operations);
	/* A second call must not find the filter that was freed. */
	operations = (struct ftrace_ops){ .func = on_lock_function };
	lg_probe_detach(&switches);
}

#else

void lg_observe_start(void)
{
	if (observe)
		pr_notice("watching locks needs CONFIG_DYNAMIC_FTRACE; using the rules alone\n");
}

void lg_observe_stop(void)
{
}

#endif
