/* SPDX-License-Identifier: MIT OR GPL-2.0 */
/*
 * Vector clocks, whose width is chosen at load.
 *
 * A logical thread is code that runs in sequence: a task, or the runs of one timer.
 * It borrows a clock slot, and tags its accesses with an epoch: that slot and the
 * time. If threads outnumber slots, slots are reused. That can only make two
 * accesses look ordered, never the reverse, and so never causes a false report.
 *
 * Each slot counts its own time, so that CPUs share no counter. The high bits of all
 * times are the era, which ends when somebody has to come after everything so far.
 */
#ifndef LOCKGAP_CLOCK_H
#define LOCKGAP_CLOCK_H

#include "base.h"

#define LG_SLOT_BITS 10
#define LG_MAX_SLOTS (1 << LG_SLOT_BITS)
#define LG_SLOTS_PER_WORD 64
#define LG_EPOCHS_PER_ERA (1 << 14)
#define LG_PEERS 8

/* What a thread knows to be over, or what was released to a synchronisation object. */
struct lg_clock {
	u64 version;		/* the clock's id, then a count of its changes */
	u64 identity;		/* random, and new for each thread that has this clock */
	unsigned long key;	/* whose object it is, or 0 */
	u32 *key_version;	/* counts its changes too, if not NULL: see objects.h */
	u32 runners;		/* how many callbacks have it as their thread just now */
	u32 spill_of;		/* the index of that set of objects plus one, or 0 */
	u16 slot;
	u8 slot_words;
	u8 peer_index;
	u8 is_callback;		/* short-lived tasks must not take all slots from callbacks */
	u8 posted;
	u32 releasers;		/* how many are joining into it just now */
	unsigned long ordered_queue;	/* its own key, if it is a queue that runs one at a time */
	unsigned long queue;		/* the key of the queue that it was last posted to */
	/* As a thread: the versions in its last exchanges with the keys that exist once. */
	u64 acquired[LOCKGAP_KEY_COUNT];
	u64 released[LOCKGAP_KEY_COUNT];
	/* As an object: its last exchanges with threads, so that repeating one needs no join. */
	u64 holds[LG_PEERS];
	u64 given[LG_PEERS];
	u64 floor;		/* every epoch up to this is over, whatever its slot */
	/* One bit for each slot that is not zero, so that joins skip the rest. */
	u64 slots_in_use[LG_MAX_SLOTS / LG_SLOTS_PER_WORD];
	u64 at[];
};

/* A cache line each, since its owner writes it. */
struct lg_slot {
	const struct lg_clock *owner;
	u64 newest_epoch;
	u64 used;
	u64 padding[5];
};

struct lg_timeline {
	u64 era;
	u64 forgotten;		/* a floor under every clock */
	struct lg_slot *slots;	/* zeroed */
	unsigned int slot_count;	/* a multiple of LG_SLOTS_PER_WORD */
};

static inline unsigned int lg_slot_of(u64 epoch)
{
	return epoch & (LG_MAX_SLOTS - 1);
}

/* In bytes, as a whole number of cache lines. */
static inline size_t lg_clock_size(const struct lg_timeline *timeline)
{
	return (sizeof(struct lg_clock) + timeline->slot_count * sizeof(u64) + 63) / 64 * 64;
}

/* @clock is zeroed, and @id is not zero. */
void lg_clock_init(const struct lg_timeline *timeline, struct lg_clock *clock, u32 id,
		   bool is_callback);
/* Makes @clock ready for a thread that knows nothing. */
void lg_clock_reset(struct lg_timeline *timeline, struct lg_clock *clock);
void lg_clock_note_change(struct lg_clock *clock);
void lg_clock_acquire_slow(struct lg_clock *thread, struct lg_clock *object);
void lg_clock_release_slow(const struct lg_clock *thread, struct lg_clock *object);
/*
 * Gives @thread a slot, if it has none. @now is a coarse time, which is not zero.
 * True if that slot had been another thread's.
 */
bool lg_clock_claim_slot(struct lg_timeline *timeline, struct lg_clock *thread, u64 now);
/* Returns @epoch while it is still good for @thread, else a new one. Pass 0 after a release. */
u64 lg_clock_epoch(struct lg_timeline *timeline, struct lg_clock *thread, u64 epoch);
/* Orders everything so far before @thread, or before every thread if that is NULL. */
void lg_clock_after_all(struct lg_timeline *timeline, struct lg_clock *thread);

/* These two may say false all the same, as when two threads have one peer_index. */
static __always_inline bool lg_clock_has_acquired(const struct lg_clock *thread,
						  const struct lg_clock *object)
{
	return likely(READ_ONCE(object->given[thread->peer_index]) ==
		      (READ_ONCE(object->version) ^ thread->identity));
}

static __always_inline bool lg_clock_has_released(const struct lg_clock *thread,
						  const struct lg_clock *object)
{
	return likely(READ_ONCE(object->holds[thread->peer_index]) == READ_ONCE(thread->version));
}

/* Acquire: @thread learns what @object knows. */
static __always_inline void lg_clock_acquire(struct lg_clock *thread, struct lg_clock *object)
{
	if (!lg_clock_has_acquired(thread, object))
		lg_clock_acquire_slow(thread, object);
}

/* Release: @object learns what @thread knows. */
static __always_inline void lg_clock_release(const struct lg_clock *thread, struct lg_clock *object)
{
	if (!lg_clock_has_released(thread, object))
		lg_clock_release_slow(thread, object);
}

static inline bool lg_clock_knows(const struct lg_timeline *timeline,
				  const struct lg_clock *thread, u64 epoch)
{
	return epoch <= READ_ONCE(thread->at[lg_slot_of(epoch)]) ||
	       epoch <= READ_ONCE(thread->floor) || epoch <= READ_ONCE(timeline->forgotten);
}

#endif
