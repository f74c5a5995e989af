// SPDX-License-Identifier: MIT OR GPL-2.0
#include "clock.h"

#define TASK_LANES 36

static bool raise_to(u64 *value, u64 least)
{
	u64 seen = READ_ONCE(*value);

	while (seen < least) {
		u64 was = cmpxchg(value, seen, least);

		if (was == seen)
			return true;
		seen = was;
	}
	return false;
}

static u64 add_to(u64 *value, u64 amount)
{
	u64 seen;

	do {
		seen = READ_ONCE(*value);
	} while (cmpxchg(value, seen, seen + amount) != seen);
	return seen;
}

void lg_clock_note_change(struct lg_clock *clock)
{
	add_to(&clock->version, 1);
}

static void use_lanes(struct lg_clock *clock, u64 lanes)
{
	u64 seen;

	do {
		seen = READ_ONCE(clock->lanes_in_use);
	} while (lanes & ~seen && cmpxchg(&clock->lanes_in_use, seen, seen | lanes) != seen);
}

static bool join(struct lg_clock *into, const struct lg_clock *from)
{
	bool changed = raise_to(&into->floor, READ_ONCE(from->floor));
	u64 lanes = READ_ONCE(from->lanes_in_use);

	use_lanes(into, lanes);
	for (; lanes; lanes &= lanes - 1) {
		unsigned int lane = __builtin_ctzll(lanes);

		if (raise_to(&into->at[lane], READ_ONCE(from->at[lane])))
			changed = true;
	}
	return changed;
}

void lg_clock_init(struct lg_clock *clock, u32 id, bool is_callback)
{
	memset(clock, 0, sizeof(*clock));
	clock->version = (u64)id << LG_CLOCK_ID_SHIFT;
	clock->is_callback = is_callback;
	/* Nearly every callback uses the well-known keys, so they share their slots with nobody. */
	clock->memo_slot = id < LOCKGAP_KEY_COUNT ? id :
		LOCKGAP_KEY_COUNT + id % (LG_MEMO_SLOTS - LOCKGAP_KEY_COUNT);
}

void lg_clock_reset(struct lg_timeline *timeline, struct lg_clock *clock)
{
	/* Keeping the lane would order the new strand after the one before it. */
	cmpxchg(&timeline->lanes[clock->lane].owner, clock, NULL);
	clock->floor = 0;
	clock->lanes_in_use = 0;
	memset(clock->at, 0, sizeof(clock->at));
	memset(clock->took, 0, sizeof(clock->took));
	lg_clock_note_change(clock);
}

void lg_clock_take_slow(struct lg_clock *strand, const struct lg_clock *object)
{
	/* The version comes first: a change during the join must not pass for taken. */
	u64 version = smp_load_acquire(&object->version);

	if (join(strand, object))
		lg_clock_note_change(strand);
	WRITE_ONCE(strand->took[object->memo_slot], version);
}

void lg_clock_give_slow(struct lg_clock *strand, struct lg_clock *object)
{
	u64 gift = lg_clock_gift(strand, object);

	add_to(&object->givers, 1);
	/* Another giver may have brought the same news, and not have said so yet. */
	if (join(object, strand) || READ_ONCE(object->givers) > 1)
		lg_clock_note_change(object);
	add_to(&object->givers, -1);
	WRITE_ONCE(strand->gave[object->memo_slot], gift);
}

static u64 next_time(struct lg_timeline *timeline)
{
	return (u64)atomic64_inc_return(&timeline->now) << LG_LANE_BITS;
}

static unsigned int least_recent_lane(const struct lg_timeline *timeline, bool is_callback)
{
	unsigned int end = is_callback ? LG_LANES : TASK_LANES;
	unsigned int best = is_callback ? TASK_LANES : 0;
	unsigned int lane;

	for (lane = best + 1; lane < end; lane++) {
		if (READ_ONCE(timeline->lanes[lane].used) < READ_ONCE(timeline->lanes[best].used))
			best = lane;
	}
	return best;
}

u64 lg_clock_stamp(struct lg_timeline *timeline, struct lg_clock *strand, u64 stamp)
{
	unsigned int lane = READ_ONCE(strand->lane);

	if (READ_ONCE(timeline->lanes[lane].owner) != strand) {
		lane = least_recent_lane(timeline, strand->is_callback);
		WRITE_ONCE(timeline->lanes[lane].owner, strand);
		WRITE_ONCE(strand->lane, lane);
	} else if (stamp > READ_ONCE(timeline->newest_floor)) {
		return stamp;
	}

	stamp = next_time(timeline) | lane;
	WRITE_ONCE(timeline->lanes[lane].used, stamp);
	use_lanes(strand, 1ULL << lane);
	raise_to(&strand->at[lane], stamp);
	lg_clock_note_change(strand);
	return stamp;
}

void lg_clock_after_all(struct lg_timeline *timeline, struct lg_clock *strand)
{
	u64 now = next_time(timeline);

	raise_to(&timeline->newest_floor, now);
	if (!strand) {
		raise_to(&timeline->forgotten, now);
		return;
	}
	raise_to(&strand->floor, now);
	lg_clock_note_change(strand);
}
