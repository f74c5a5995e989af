/* SPDX-License-Identifier: MIT OR GPL-2.0 */
/*
 * Vector clocks of a fixed width.
 *
 * A strand is code that runs in sequence: a task, or the runs of one timer. It
 * borrows a lane and stamps its accesses with the lane and the time. Strands
 * outnumber lanes, so lanes are reused. That can only make two accesses look
 * ordered, never the reverse, and so never causes a false report.
 */
#ifndef LOCKGAP_CLOCK_H
#define LOCKGAP_CLOCK_H

#include "base.h"

#define LG_LANE_BITS 6
#define LG_LANES (1 << LG_LANE_BITS)
#define LG_MEMO_SLOTS 32
#define LG_CLOCK_ID_SHIFT 44

/* What a strand knows to be over, or what was released to an ordering object. */
struct lg_clock {
	u64 version;		/* the clock's id, then a count of its changes */
	u8 memo_slot;
	u8 lane;
	u8 is_callback;		/* short-lived tasks must not take the lanes of callbacks */
	u8 posted;
	u64 givers;		/* how many are joining into it just now */
	unsigned long ordered_queue;	/* its own key, if it is a queue that runs one at a time */
	unsigned long queue;		/* the key of the queue that it was last posted to */
	u64 floor;		/* every stamp up to this is over, whatever its lane */
	u64 lanes_in_use;	/* one bit for each that is not zero, so that joins skip the rest */
	u64 at[LG_LANES];
	/* The last exchanges with other clocks, so that repeating one costs nothing. */
	u64 took[LG_MEMO_SLOTS];
	u64 gave[LG_MEMO_SLOTS];
};

struct lg_lane {
	const struct lg_clock *owner;
	u64 used;
};

struct lg_timeline {
	atomic64_t now;
	u64 newest_floor;
	u64 forgotten;	/* a floor under every clock */
	struct lg_lane lanes[LG_LANES];
};

static inline unsigned int lg_lane_of(u64 stamp)
{
	return stamp & (LG_LANES - 1);
}

void lg_clock_init(struct lg_clock *clock, u32 id, bool is_callback);
/* Makes @clock ready for a strand that knows nothing. */
void lg_clock_reset(struct lg_timeline *timeline, struct lg_clock *clock);
void lg_clock_note_change(struct lg_clock *clock);
void lg_clock_take_slow(struct lg_clock *strand, const struct lg_clock *object);
void lg_clock_give_slow(struct lg_clock *strand, struct lg_clock *object);
/* Returns @stamp while it is still good for @strand, else a new one. Pass 0 after a release. */
u64 lg_clock_stamp(struct lg_timeline *timeline, struct lg_clock *strand, u64 stamp);
/* Orders everything so far before @strand, or before every strand if that is NULL. */
void lg_clock_after_all(struct lg_timeline *timeline, struct lg_clock *strand);

/* Acquire: @strand learns what @object knows. */
static __always_inline void lg_clock_take(struct lg_clock *strand, const struct lg_clock *object)
{
	if (unlikely(READ_ONCE(strand->took[object->memo_slot]) != READ_ONCE(object->version)))
		lg_clock_take_slow(strand, object);
}

/* Names both the object and the state of the strand that was given to it. */
static __always_inline u64 lg_clock_gift(const struct lg_clock *strand,
					 const struct lg_clock *object)
{
	return READ_ONCE(strand->version) ^
	       (READ_ONCE(object->version) >> LG_CLOCK_ID_SHIFT << LG_CLOCK_ID_SHIFT);
}

/* Release: @object learns what @strand knows. */
static __always_inline void lg_clock_give(struct lg_clock *strand, struct lg_clock *object)
{
	if (unlikely(READ_ONCE(strand->gave[object->memo_slot]) != lg_clock_gift(strand, object)))
		lg_clock_give_slow(strand, object);
}

static inline bool lg_clock_knows(const struct lg_timeline *timeline,
				  const struct lg_clock *strand, u64 stamp)
{
	return stamp <= READ_ONCE(strand->at[lg_lane_of(stamp)]) ||
	       stamp <= READ_ONCE(strand->floor) || stamp <= READ_ONCE(timeline->forgotten);
}

#endif
