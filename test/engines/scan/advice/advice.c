// SPDX-License-Identifier: MIT
/* This module is only scanned. Each member has a race, and advice.sh has the advice for it. */
#include <linux/timer.h>
#include <linux/workqueue.h>

#include "../patterns/patterns.h"

struct advice {
	spinlock_t lock, irq_lock, outer;
	raw_spinlock_t raw;
	struct mutex mutex, stop_mutex;
	struct work_struct work;
	struct timer_list timer;
	int plain, in_timer, with_irqs, with_raw, in_file, mutex_in_timer, inverted, cancelled;
	int in_helper, shown, tested;
	int first_count, second_count;
	int before_allocation, beside_allocation, before_callback, before_relock, claimed;
	int before_loop, before_kernel_call, copied;
	unsigned int bit : 1;
	char address[6];
	unsigned long atomic_bits;
	int after_branch;
	int companion;
	int *cleared;
	void (*callback)(void);
	void *buffer;
};

/* Makes a lost update of the member matter. */
#define GUARDED(member, take, release)						\
	RULE_WITH(advice, member, take, release)				\
	ENTRY(advice, member##_decides) { take; if (s->member) opaque(); release; }
#define UNDER_LOCK(member) GUARDED(member, spin_lock(&s->lock), spin_unlock(&s->lock))
#define UNDER_MUTEX(member, which) GUARDED(member, mutex_lock(&s->which), mutex_unlock(&s->which))

UNDER_LOCK(plain)
ENTRY(advice, plain_offender) { s->plain |= 1; }

GUARDED(with_irqs, spin_lock_irq(&s->irq_lock), spin_unlock_irq(&s->irq_lock))
ENTRY(advice, with_irqs_offender) { s->with_irqs |= 1; }

GUARDED(with_raw, raw_spin_lock_bh(&s->raw), raw_spin_unlock_bh(&s->raw))
ENTRY(advice, with_raw_offender) { s->with_raw |= 1; }

UNDER_MUTEX(in_file, mutex)
ENTRY(advice, in_file_offender) { s->in_file |= 1; }

GUARDED(in_timer, spin_lock(&s->outer), spin_unlock(&s->outer))
UNDER_MUTEX(mutex_in_timer, mutex)
static void tick(struct timer_list *timer)
{
	struct advice *s = container_of(timer, struct advice, timer);

	s->in_timer |= 1;
	s->mutex_in_timer |= 1;
}

GUARDED(inverted, spin_lock(&s->outer), spin_unlock(&s->outer))
ENTRY(advice, nests) { spin_lock(&s->outer); spin_lock(&s->lock); spin_unlock(&s->lock); spin_unlock(&s->outer); }
ENTRY(advice, inverted_offender) { spin_lock(&s->lock); s->inverted |= 1; spin_unlock(&s->lock); }

UNDER_MUTEX(cancelled, stop_mutex)
static void toil(struct work_struct *work) { container_of(work, struct advice, work)->cancelled |= 1; }
static void quieten(struct advice *s) { cancel_work_sync(&s->work); }
ENTRY(advice, stops) { mutex_lock(&s->stop_mutex); quieten(s); mutex_unlock(&s->stop_mutex); }

UNDER_LOCK(in_helper)
static void helper(struct advice *s) { s->in_helper |= 1; }
ENTRY(advice, careful) { spin_lock(&s->lock); helper(s); spin_unlock(&s->lock); }
ENTRY(advice, careless) { helper(s); }

/*
 * What depends on the read has to go under the lock too, and the rest of the function need not.
 * Without a second race in its function, each read would be benign.
 */
#define COMPANION(name) LOCKED_WRITE(advice, companion, spin_lock(&s->lock), spin_unlock(&s->lock), name)
RULE(advice, companion)
COMPANION(_fourth) COMPANION(_fifth) COMPANION(_sixth) COMPANION(_seventh) COMPANION(_eighth)
COMPANION(_ninth) COMPANION(_tenth)

RULE(advice, before_allocation)
ENTRY(advice, allocates) { if (s->before_allocation) s->companion = !kmalloc(command, GFP_KERNEL); }
RULE(advice, beside_allocation)
ENTRY(advice, allocates_anyway)
{
	if (s->beside_allocation)
		s->companion = 0;
	s->buffer = kmalloc(command, GFP_KERNEL);
}

RULE(advice, before_callback)
ENTRY(advice, calls_back) { if (s->before_callback) { s->companion = 0; s->callback(); } }

RULE(advice, before_relock)
ENTRY(advice, relocks) { if (s->before_relock) { s->companion = 0; careful(s, 0); } }

void notify_core(void);
ENTRY(advice, notifies_under_other) { spin_lock(&s->outer); notify_core(); spin_unlock(&s->outer); }
RULE(advice, before_kernel_call)
ENTRY(advice, notifies) { if (s->before_kernel_call) { s->companion = 0; notify_core(); } }

RULE(advice, before_loop)
ENTRY(advice, loops)
{
	while (s->before_loop) {
		s->companion = 0;
		spin_lock(&s->lock);
		opaque();
		spin_unlock(&s->lock);
	}
}

UNDER_LOCK(claimed)
ENTRY(advice, claims) { if (!s->claimed) s->claimed = command; }

#define CLEARS(name) ENTRY(advice, name) { spin_lock(&s->lock); s->cleared = NULL; spin_unlock(&s->lock); }
CLEARS(clears)
CLEARS(clears_too)
ENTRY(advice, follows) { pr_info("%d\n", *s->cleared); }

RULE(advice, shown)
RULE(advice, first_count)
RULE(advice, second_count)
ENTRY(advice, shows) { pr_info("%d %d %d\n", s->shown, s->first_count, s->second_count); }

RULE(advice, tested)
LOCKED_WRITE(advice, tested, spin_lock(&s->lock), spin_unlock(&s->lock), _fourth)
ENTRY(advice, tests) { if (s->tested) opaque(); }
ENTRY(advice, tests_again) { if (s->tested) opaque(); }

RULE(advice, copied)
ENTRY(advice, copies) { *(int *)s->buffer = s->copied; }

RULE(advice, bit)
ENTRY(advice, tests_bit) { if (s->bit) opaque(); }

#define SETS_ADDRESS(name) \
	ENTRY(advice, name) { guard(spinlock)(&s->lock); memcpy(s->address, s->buffer, 6); }
SETS_ADDRESS(sets_address)
SETS_ADDRESS(sets_address_too)
ENTRY(advice, copies_address) { memcpy(s->buffer, s->address, 6); }

#define SETS_BIT(name) ENTRY(advice, name) { guard(spinlock)(&s->lock); set_bit(1, &s->atomic_bits); }
SETS_BIT(sets_bit)
SETS_BIT(sets_bit_too)
ENTRY(advice, tests_word) { if (s->atomic_bits) opaque(); }

RULE(advice, after_branch)
ENTRY(advice, reads_in_either_case)
{
	if (command) {
		if (s->after_branch)
			opaque();
	} else {
		guard(spinlock)(&s->lock);
		show(s->after_branch);
	}
}

ENTRY(advice, sets_up)
{
	timer_setup(&s->timer, tick, 0);
	INIT_WORK(&s->work, toil);
}

MODULE_DESCRIPTION("Races for which some locks would be bad advice");
MODULE_LICENSE("Dual MIT/GPL");
