// SPDX-License-Identifier: MIT OR GPL-2.0
/*
 * Every way to take and drop a lock. The safe member is touched inside the critical section and
 * the racy one just after it, so one shows that the lock was seen and the other the unlock.
 */
#include "../harness.h"

#define write_form(s, form, take, drop) do {	\
	take;					\
	(s)->safe_##form++;			\
	drop;					\
	(s)->racy_##form++;			\
} while (0)

#define read_form(s, form, take, drop) do {	\
	take;					\
	consume((s)->safe_##form);		\
	drop;					\
	consume((s)->racy_##form);		\
} while (0)

#define write_form_if(s, form, taken, drop) do {	\
	if (taken)					\
		write_form(s, form, (void)0, drop);	\
} while (0)

#define read_form_if(s, form, taken, drop) do {		\
	if (taken)					\
		read_form(s, form, (void)0, drop);	\
} while (0)

#define write_both(s, form) ((s)->safe_##form++, (s)->racy_##form++)

struct spin_forms {
	spinlock_t lock;
	int racy_plain, safe_plain;
	int racy_irq, safe_irq;
	int racy_irqsave, safe_irqsave;
	int racy_bh, safe_bh;
	int racy_nested, safe_nested;
	int racy_irqsave_nested, safe_irqsave_nested;
	int racy_try, safe_try;
	int racy_try_bh, safe_try_bh;
	int racy_try_irq, safe_try_irq;
	int racy_try_irqsave, safe_try_irqsave;
	int racy_guard, safe_guard;
	int racy_scoped, safe_scoped;
	int racy_scoped_try, safe_scoped_try;
};

static void spin_hold(struct spin_forms *s)
{
	spin_lock(&s->lock);
	write_both(s, plain);
	write_both(s, irq);
	write_both(s, irqsave);
	write_both(s, bh);
	write_both(s, nested);
	write_both(s, irqsave_nested);
	write_both(s, try);
	write_both(s, try_bh);
	write_both(s, try_irq);
	write_both(s, try_irqsave);
	write_both(s, guard);
	write_both(s, scoped);
	write_both(s, scoped_try);
	spin_unlock(&s->lock);
}

static void spin_guarded(struct spin_forms *s)
{
	guard(spinlock_irqsave)(&s->lock);
	s->safe_guard++;
}

static void spin_each_form(struct spin_forms *s)
{
	spinlock_t *lock = &s->lock;
	unsigned long flags;

	write_form(s, plain, spin_lock(lock), spin_unlock(lock));
	write_form(s, irq, spin_lock_irq(lock), spin_unlock_irq(lock));
	write_form(s, irqsave, spin_lock_irqsave(lock, flags), spin_unlock_irqrestore(lock, flags));
	write_form(s, bh, spin_lock_bh(lock), spin_unlock_bh(lock));
	write_form(s, nested, spin_lock_nested(lock, SINGLE_DEPTH_NESTING), spin_unlock(lock));
	write_form(s, irqsave_nested, spin_lock_irqsave_nested(lock, flags, SINGLE_DEPTH_NESTING),
		   spin_unlock_irqrestore(lock, flags));
	write_form_if(s, try, spin_trylock(lock), spin_unlock(lock));
	write_form_if(s, try_bh, spin_trylock_bh(lock), spin_unlock_bh(lock));
	write_form_if(s, try_irq, spin_trylock_irq(lock), spin_unlock_irq(lock));
	write_form_if(s, try_irqsave, spin_trylock_irqsave(lock, flags),
		      spin_unlock_irqrestore(lock, flags));
	spin_guarded(s);
	s->racy_guard++;
	scoped_guard(spinlock_irq, lock)
		s->safe_scoped++;
	s->racy_scoped++;
#ifdef scoped_cond_guard /* older 6.1 kernels have no conditional guards */
	scoped_guard(spinlock_try, lock)
#else
	scoped_guard(spinlock, lock)
#endif
		s->safe_scoped_try++;
	s->racy_scoped_try++;
}

struct raw_forms {
	raw_spinlock_t lock;
	int racy_plain, safe_plain;
	int racy_irq, safe_irq;
	int racy_irqsave, safe_irqsave;
	int racy_bh, safe_bh;
	int racy_nested, safe_nested;
	int racy_try, safe_try;
	int racy_scoped, safe_scoped;
};

static void raw_hold(struct raw_forms *s)
{
	raw_spin_lock(&s->lock);
	write_both(s, plain);
	write_both(s, irq);
	write_both(s, irqsave);
	write_both(s, bh);
	write_both(s, nested);
	write_both(s, try);
	write_both(s, scoped);
	raw_spin_unlock(&s->lock);
}

static void raw_each_form(struct raw_forms *s)
{
	raw_spinlock_t *lock = &s->lock;
	unsigned long flags;

	write_form(s, plain, raw_spin_lock(lock), raw_spin_unlock(lock));
	write_form(s, irq, raw_spin_lock_irq(lock), raw_spin_unlock_irq(lock));
	write_form(s, irqsave, raw_spin_lock_irqsave(lock, flags),
		   raw_spin_unlock_irqrestore(lock, flags));
	write_form(s, bh, raw_spin_lock_bh(lock), raw_spin_unlock_bh(lock));
	write_form(s, nested, raw_spin_lock_nested(lock, SINGLE_DEPTH_NESTING),
		   raw_spin_unlock(lock));
	write_form_if(s, try, raw_spin_trylock(lock), raw_spin_unlock(lock));
	scoped_guard(raw_spinlock_irqsave, lock)
		s->safe_scoped++;
	s->racy_scoped++;
}

struct rwlock_forms {
	rwlock_t lock;
	int racy_write, safe_write;
	int racy_write_irq, safe_write_irq;
	int racy_write_irqsave, safe_write_irqsave;
	int racy_write_bh, safe_write_bh;
	int racy_write_nested, safe_write_nested;
	int racy_write_try, safe_write_try;
	int racy_read, safe_read;
	int racy_read_irq, safe_read_irq;
	int racy_read_irqsave, safe_read_irqsave;
	int racy_read_bh, safe_read_bh;
	int racy_read_try, safe_read_try;
	int racy_scoped, safe_scoped;
};

static void rwlock_hold(struct rwlock_forms *s)
{
	write_lock(&s->lock);
	write_both(s, write);
	write_both(s, write_irq);
	write_both(s, write_irqsave);
	write_both(s, write_bh);
	write_both(s, write_nested);
	write_both(s, write_try);
	write_both(s, read);
	write_both(s, read_irq);
	write_both(s, read_irqsave);
	write_both(s, read_bh);
	write_both(s, read_try);
	write_both(s, scoped);
	write_unlock(&s->lock);
}

static void rwlock_each_form(struct rwlock_forms *s)
{
	rwlock_t *lock = &s->lock;
	unsigned long flags;

	write_form(s, write, write_lock(lock), write_unlock(lock));
	write_form(s, write_irq, write_lock_irq(lock), write_unlock_irq(lock));
	write_form(s, write_irqsave, write_lock_irqsave(lock, flags),
		   write_unlock_irqrestore(lock, flags));
	write_form(s, write_bh, write_lock_bh(lock), write_unlock_bh(lock));
	write_form(s, write_nested, write_lock_nested(lock, SINGLE_DEPTH_NESTING),
		   write_unlock(lock));
	write_form_if(s, write_try, write_trylock(lock), write_unlock(lock));
	read_form(s, read, read_lock(lock), read_unlock(lock));
	read_form(s, read_irq, read_lock_irq(lock), read_unlock_irq(lock));
	read_form(s, read_irqsave, read_lock_irqsave(lock, flags),
		  read_unlock_irqrestore(lock, flags));
	read_form(s, read_bh, read_lock_bh(lock), read_unlock_bh(lock));
	read_form_if(s, read_try, read_trylock(lock), read_unlock(lock));
#if SINCE(6, 8)
	scoped_guard(read_lock, lock)
		consume(s->safe_scoped);
#endif
	consume(s->racy_scoped);
}

struct mutex_forms {
	struct mutex lock;
	int racy_plain, safe_plain;
	int racy_nested, safe_nested;
	int racy_io, safe_io;
	int racy_interruptible, safe_interruptible;
	int racy_killable, safe_killable;
	int racy_try, safe_try;
	int racy_guard, safe_guard;
	int racy_scoped, safe_scoped;
	int racy_scoped_intr, safe_scoped_intr;
};

static void mutex_hold(struct mutex_forms *s)
{
	mutex_lock(&s->lock);
	write_both(s, plain);
	write_both(s, nested);
	write_both(s, io);
	write_both(s, interruptible);
	write_both(s, killable);
	write_both(s, try);
	write_both(s, guard);
	write_both(s, scoped);
	write_both(s, scoped_intr);
	mutex_unlock(&s->lock);
}

static void mutex_guarded(struct mutex_forms *s)
{
	guard(mutex)(&s->lock);
	s->safe_guard++;
}

static void mutex_each_form(struct mutex_forms *s)
{
	struct mutex *lock = &s->lock;

	write_form(s, plain, mutex_lock(lock), mutex_unlock(lock));
	write_form(s, nested, mutex_lock_nested(lock, SINGLE_DEPTH_NESTING), mutex_unlock(lock));
	write_form(s, io, mutex_lock_io(lock), mutex_unlock(lock));
	write_form_if(s, interruptible, !mutex_lock_interruptible(lock), mutex_unlock(lock));
	write_form_if(s, killable, !mutex_lock_killable(lock), mutex_unlock(lock));
	write_form_if(s, try, mutex_trylock(lock), mutex_unlock(lock));
	mutex_guarded(s);
	s->racy_guard++;
	scoped_guard(mutex, lock)
		s->safe_scoped++;
	s->racy_scoped++;
#ifdef scoped_cond_guard
	scoped_cond_guard(mutex_intr, return, lock)
#else
	scoped_guard(mutex, lock)
#endif
		s->safe_scoped_intr++;
	s->racy_scoped_intr++;
}

struct rwsem_forms {
	struct rw_semaphore lock;
	int racy_write, safe_write;
	int racy_write_nested, safe_write_nested;
	int racy_write_killable, safe_write_killable;
	int racy_write_try, safe_write_try;
	int racy_write_scoped, safe_write_scoped;
	int racy_read, safe_read;
	int racy_read_nested, safe_read_nested;
	int racy_read_interruptible, safe_read_interruptible;
	int racy_read_killable, safe_read_killable;
	int racy_read_try, safe_read_try;
	int racy_read_scoped, safe_read_scoped;
};

static void rwsem_hold(struct rwsem_forms *s)
{
	down_write(&s->lock);
	write_both(s, write);
	write_both(s, write_nested);
	write_both(s, write_killable);
	write_both(s, write_try);
	write_both(s, write_scoped);
	write_both(s, read);
	write_both(s, read_nested);
	write_both(s, read_interruptible);
	write_both(s, read_killable);
	write_both(s, read_try);
	write_both(s, read_scoped);
	up_write(&s->lock);
}

static void rwsem_each_form(struct rwsem_forms *s)
{
	struct rw_semaphore *lock = &s->lock;

	write_form(s, write, down_write(lock), up_write(lock));
	write_form(s, write_nested, down_write_nested(lock, SINGLE_DEPTH_NESTING), up_write(lock));
	write_form_if(s, write_killable, !down_write_killable(lock), up_write(lock));
	write_form_if(s, write_try, down_write_trylock(lock), up_write(lock));
	scoped_guard(rwsem_write, lock)
		s->safe_write_scoped++;
	s->racy_write_scoped++;
	read_form(s, read, down_read(lock), up_read(lock));
	read_form(s, read_nested, down_read_nested(lock, SINGLE_DEPTH_NESTING), up_read(lock));
	read_form_if(s, read_interruptible, !down_read_interruptible(lock), up_read(lock));
	read_form_if(s, read_killable, !down_read_killable(lock), up_read(lock));
	read_form_if(s, read_try, down_read_trylock(lock), up_read(lock));
	scoped_guard(rwsem_read, lock)
		consume(s->safe_read_scoped);
	consume(s->racy_read_scoped);
}

/* Two locks, dropped in the order in which they were taken. */
struct hand_over_hand {
	struct mutex lock;
	spinlock_t inner;
	int racy_outer, safe_outer;
	int racy_inner, safe_inner;
};

static int hand_over_hand_setup(struct hand_over_hand *s)
{
	spin_lock_init(&s->inner);
	return 0;
}

static void hold_each_alone(struct hand_over_hand *s)
{
	scoped_guard(mutex, &s->lock)
		write_both(s, outer);
	scoped_guard(spinlock, &s->inner)
		write_both(s, inner);
}

static void hold_overlapping(struct hand_over_hand *s)
{
	mutex_lock(&s->lock);
	s->racy_inner++;
	spin_lock(&s->inner);
	s->safe_outer++;
	mutex_unlock(&s->lock);
	s->racy_outer++;
	s->safe_inner++;
	spin_unlock(&s->inner);
}

const struct twin forms_twins[] = {
	TWIN(spin_forms, NULL, spin_hold, spin_each_form, NULL),
	RARE_TWIN(raw_forms, NULL, raw_hold, raw_each_form, NULL),
	TWIN(rwlock_forms, NULL, rwlock_hold, rwlock_each_form, NULL),
	RARE_TWIN(mutex_forms, NULL, mutex_each_form, mutex_hold, NULL),
	TWIN(rwsem_forms, NULL, rwsem_hold, rwsem_each_form, NULL),
	TWIN(hand_over_hand, hand_over_hand_setup, hold_each_alone, hold_overlapping, NULL),
	{}
};
