// SPDX-License-Identifier: MIT OR GPL-2.0
/* Bits, atomic states, seqlocks and semaphores that do the job of a lock. */
#include <linux/processor.h> /* bit_spinlock.h needs it, and 6.12 does not say so. */
#include <linux/bit_spinlock.h>
#include <linux/semaphore.h>
#include <linux/seqlock.h>
#include <linux/wait_bit.h>

#include "../harness.h"

enum { BIT_SPIN, BIT_TRY, BIT_WAIT, BIT_RESETTING, BIT_UNRELATED };

struct bit_locks {
	spinlock_t lock;
	unsigned long flags;
	int racy_spin, safe_spin;
	int racy_try, safe_try;
	int racy_wait, safe_wait;
	int racy_resetting, safe_resetting;
	int racy_other_bit;
};

static void begin_reset(struct bit_locks *s)
{
	while (test_and_set_bit(BIT_RESETTING, &s->flags))
		usleep_range(1000, 2000);
}

static void end_reset(struct bit_locks *s)
{
	/* clear_bit() alone would not keep the critical section before it. */
	smp_mb__before_atomic();
	clear_bit(BIT_RESETTING, &s->flags);
}

static void hold_bits(struct bit_locks *s)
{
	bit_spin_lock(BIT_SPIN, &s->flags);
	s->racy_spin++;
	s->safe_spin++;
	s->racy_other_bit++;
	bit_spin_unlock(BIT_SPIN, &s->flags);

	if (!test_and_set_bit_lock(BIT_TRY, &s->flags)) {
		s->racy_try++;
		s->safe_try++;
		clear_bit_unlock(BIT_TRY, &s->flags);
	}

	wait_on_bit_lock(&s->flags, BIT_WAIT, TASK_UNINTERRUPTIBLE);
	s->racy_wait++;
	s->safe_wait++;
	clear_and_wake_up_bit(BIT_WAIT, &s->flags);

	begin_reset(s);
	locked(s) {
		s->racy_resetting++;
		s->safe_resetting++;
	}
	end_reset(s);
}

static void drop_bits_early(struct bit_locks *s)
{
	bit_spin_lock(BIT_SPIN, &s->flags);
	s->safe_spin++;
	bit_spin_unlock(BIT_SPIN, &s->flags);
	s->racy_spin++;

	bit_spin_lock(BIT_UNRELATED, &s->flags);
	s->racy_other_bit++;
	bit_spin_unlock(BIT_UNRELATED, &s->flags);

	if (!test_and_set_bit_lock(BIT_TRY, &s->flags)) {
		s->safe_try++;
		clear_bit_unlock(BIT_TRY, &s->flags);
	}
	s->racy_try++;

	wait_on_bit_lock(&s->flags, BIT_WAIT, TASK_UNINTERRUPTIBLE);
	s->safe_wait++;
	clear_and_wake_up_bit(BIT_WAIT, &s->flags);
	s->racy_wait++;

	begin_reset(s);
	s->safe_resetting++;
	end_reset(s);
	s->racy_resetting++;
}

/* The lock is the lowest bit of the word that it guards. */
struct locked_word {
	spinlock_t lock;
	unsigned long safe;
	int racy;
};

static void count_in_word(struct locked_word *s)
{
	wait_on_bit_lock(&s->safe, 0, TASK_UNINTERRUPTIBLE);
	s->safe += 2;
	s->racy++;
	clear_and_wake_up_bit(0, &s->safe);
}

static void read_word(struct locked_word *s)
{
	wait_on_bit_lock(&s->safe, 0, TASK_UNINTERRUPTIBLE);
	consume(s->safe >> 1);
	clear_and_wake_up_bit(0, &s->safe);
	consume(s->racy);
}

enum { IDLE, BUSY };

struct state_lock {
	spinlock_t lock;
	atomic_t state;
	int racy, safe;
};

static void claim_by_cmpxchg(struct state_lock *s)
{
	if (atomic_cmpxchg(&s->state, IDLE, BUSY) != IDLE)
		return;
	write_both_locked(s);
	atomic_set_release(&s->state, IDLE);
}

static void claim_by_xchg(struct state_lock *s)
{
	if (atomic_xchg(&s->state, BUSY) == IDLE) {
		s->safe++;
		atomic_set_release(&s->state, IDLE);
	}
	s->racy++;
}

struct sequenced {
	spinlock_t lock;
	seqlock_t seqlock;
	seqcount_spinlock_t seqcount;
	int racy_seqlock_read, safe_seqlock_read;
	int racy_seqlock_write, safe_seqlock_write;
	int racy_seqcount_read, safe_seqcount_read;
};

static int sequenced_setup(struct sequenced *s)
{
	seqlock_init(&s->seqlock);
	seqcount_spinlock_init(&s->seqcount, &s->lock);
	return 0;
}

static void write_in_sequence(struct sequenced *s)
{
	write_seqlock(&s->seqlock);
	s->racy_seqlock_read++;
	s->safe_seqlock_read++;
	s->racy_seqlock_write++;
	s->safe_seqlock_write++;
	write_sequnlock(&s->seqlock);

	locked(s) {
		write_seqcount_begin(&s->seqcount);
		s->racy_seqcount_read++;
		s->safe_seqcount_read++;
		write_seqcount_end(&s->seqcount);
	}
}

static void stray_from_sequence(struct sequenced *s)
{
	unsigned int start;
	int value;

	do {
		start = read_seqbegin(&s->seqlock);
		value = s->safe_seqlock_read;
	} while (read_seqretry(&s->seqlock, start));
	consume(value + s->racy_seqlock_read);

	do {
		start = read_seqcount_begin(&s->seqcount);
		value = s->safe_seqcount_read;
	} while (read_seqcount_retry(&s->seqcount, start));
	consume(value + s->racy_seqcount_read);

	write_seqlock_bh(&s->seqlock);
	s->safe_seqlock_write++;
	write_sequnlock_bh(&s->seqlock);
	s->racy_seqlock_write++;
}

struct semaphores {
	spinlock_t lock;
	struct semaphore binary, counting;
	int racy_after_up, racy_two_holders;
	int safe_down, safe_interruptible, safe_try, safe_timeout;
};

static int semaphores_setup(struct semaphores *s)
{
	sema_init(&s->binary, 1);
	sema_init(&s->counting, 2);
	return 0;
}

static void hold_semaphores(struct semaphores *s)
{
	down(&s->binary);
	s->racy_after_up++;
	s->safe_down++;
	s->safe_interruptible++;
	s->safe_try++;
	s->safe_timeout++;
	up(&s->binary);

	down(&s->counting);
	locked(s)
		s->racy_two_holders++;
	up(&s->counting);
}

static void take_semaphores(struct semaphores *s)
{
	down(&s->binary);
	s->safe_down++;
	up(&s->binary);
	s->racy_after_up++;

	if (!down_interruptible(&s->binary)) {
		s->safe_interruptible++;
		up(&s->binary);
	}
	if (!down_trylock(&s->binary)) {
		s->safe_try++;
		up(&s->binary);
	}
	if (!down_timeout(&s->binary, HZ)) {
		s->safe_timeout++;
		up(&s->binary);
	}

	down(&s->counting);
	s->racy_two_holders++;
	up(&s->counting);
}

/* Taken under the lock, and given back without it. */
struct busy_flag {
	spinlock_t lock;
	bool racy_busy;
	int racy_after_clear, safe_while_busy;
};

static bool become_busy(struct busy_flag *s)
{
	guard(spinlock)(&s->lock);
	if (s->racy_busy)
		return false;
	s->racy_busy = true;
	s->racy_after_clear++;
	s->safe_while_busy++;
	return true;
}

static void work_while_busy(struct busy_flag *s)
{
	if (!become_busy(s))
		return;
	s->safe_while_busy++;
	WRITE_ONCE(s->racy_busy, false);
	s->racy_after_clear++;
}

/* More bits than a context can hold as locks are set, and none is ever cleared. */
struct done_bits {
	spinlock_t lock;
	int racy;
};

static void mark_all_done(struct done_bits *s)
{
	const int count = 64;
	unsigned long *states = kcalloc(count, sizeof(*states), GFP_KERNEL);

	for (int i = 0; states && i < count; i++) {
		WARN_ON(test_and_set_bit(0, &states[i]));
		WARN_ON(test_and_set_bit(1, &states[i]));
		WARN_ON(test_and_set_bit(2, &states[i]));
		WARN_ON(test_and_set_bit(3, &states[i]));
	}
	locked(s)
		s->racy++;
	kfree(states);
}

static void count_unmarked(struct done_bits *s)
{
	s->racy++;
}

const struct twin improvised_locks_twins[] = {
	TWIN(busy_flag, NULL, work_while_busy, work_while_busy, NULL),
	TWIN(done_bits, NULL, mark_all_done, count_unmarked, NULL),
	TWIN(bit_locks, NULL, hold_bits, drop_bits_early, NULL),
	TWIN(locked_word, NULL, count_in_word, read_word, NULL),
	RARE_TWIN(state_lock, NULL, claim_by_cmpxchg, claim_by_xchg, NULL),
	RARE_TWIN(sequenced, sequenced_setup, write_in_sequence, stray_from_sequence, NULL),
	TWIN(semaphores, semaphores_setup, hold_semaphores, take_semaphores, NULL),
	{}
};
