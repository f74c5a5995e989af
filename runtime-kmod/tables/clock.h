/* SPDX-License-Identifier: MIT OR GPL-2.0 */
/*
 * Vector clocks of a fixed width.
 *
 * A logical thread is code that runs in sequence: a task, or the runs of one timer.
 * It borrows a clock slot, and tags its accesses with an epoch: that slot and the
 * time. Threads outnumber slots, so slots are reused. That can only make two
 * accesses look ordered, never the reverse, and so never causes a false report.
 */
#ifndef LOCKGAP_CLOCK_H
#define LOCKGAP_CLOCK_H

#include "base.h"

#define LG_SLOT_BITS 6
#define LG_SLOTS (1 << LG_SLOT_BITS)
#define LG_MEMO_SIZE 32
#define LG_CLOCK_ID_SHIFT 44

/* What a thread knows to be over, or what was released to a synchronisation object. */
struct lg_clock {
	u64 version;		/* the clock's id, then a count of its changes */
	u8 memo_index;
	u8 slot;
	u8 is_callback;		/* short-lived tasks must not take the slots of callbacks */
	u8 posted;
	u32 runners;		/* how many callbacks have it as their thread just now */
	u64 releasers;		/* how many are joining into it just now */
	unsigned long ordered_queue;	/* its own key, if it is a queue that runs one at a time */
	unsigned long queue;		/* the key of the queue that it was last posted to */
	u64 floor;		/* every epoch up to this is over, whatever its slot */
	u64 slots_in_use;	/* one bit for each that is not zero, so that joins skip the rest */
	u64 at[LG_SLOTS];
	/* The last exchanges with other clocks, so that repeating one costs nothing. */
	u64 acquired[LG_MEMO_SIZE];
	u64 released[LG_MEMO_SIZE];
};

struct lg_slot {
	const struct lg_clock *owner;
	u64 used;
};

struct lg_timeline {
	atomic64_t now;
	u64 newest_floor;
	u64 forgotten;	/* a floor under every clock */
	struct lg_slot slots[LG_SLOTS];
};

static inline unsigned int lg_slot_of(u64 epoch)
{
	return epoch & (LG_SLOTS - 1);
}

void lg_clock_init(struct lg_clock *clock, u32 id, bool is_callback);
/* Makes @clock ready for a thread that knows nothing. */
void lg_clock_reset(struct lg_timeline *timeline, struct lg_clock *clock);
void lg_clock_join(struct lg_clock *into, const struct lg_clock *from);
void lg_clock_note_change(struct lg_clock *clock);
void lg_clock_acquire_slow(struct lg_clock *thread, const struct lg_clock *object);
void lg_clock_release_slow(struct lg_clock *thread, struct lg_clock *object);
/* Returns @epoch while it is still good for @thread, else a new one. Pass 0 after a release. */
u64 lg_clock_epoch(struct lg_timeline *timeline, struct lg_clock *thread, u64 epoch);
/* Orders everything so far before @thread, or before every thread if that is NULL. */
void lg_clock_after_all(struct lg_timeline *timeline, struct lg_clock *thread);

/* Acquire: @thread learns what @object knows. */
static __always_inline void lg_clock_acquire(struct lg_clock *thread,
					     const struct lg_clock *object)
{
	if (unlikely(READ_ONCE(thread->acquired[object->memo_index]) != READ_ONCE(object->version)))
		lg_clock_acquire_slow(thread, object);
}

/* Names both the object and the state of the thread that is released to it. */
static __always_inline u64 lg_clock_release_id(const struct lg_clock *thread,
					       const struct lg_clock *object)
{
	return READ_ONCE(thread->version) ^
	       (READ_ONCE(object->version) >> LG_CLOCK_ID_SHIFT << LG_CLOCK_ID_SHIFT);
}

/* Release: @object learns what @thread knows. */
static __always_inline void lg_clock_release(struct lg_clock *thread, struct lg_clock *object)
{
	if (unlikely(READ_ONCE(thread->released[object->memo_index]) !=
		     lg_clock_release_id(thread, object)))
		lg_clock_release_slow(thread, object);
}

static inline bool lg_clock_knows(const struct lg_timeline *timeline,
				  const struct lg_clock *thread, u64 epoch)
{
	return epoch <= READ_ONCE(thread->at[lg_slot_of(epoch)]) ||
	       epoch <= READ_ONCE(thread->floor) || epoch <= READ_ONCE(timeline->forgotten);
}

#endif
