// SPDX-License-Identifier: MIT OR GPL-2.0
#include "clock.h"

#define TASK_SLOTS 36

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

static void use_slots(struct lg_clock *clock, u64 slots)
{
	u64 seen;

	do {
		seen = READ_ONCE(clock->slots_in_use);
	} while (slots & ~seen && cmpxchg(&clock->slots_in_use, seen, seen | slots) != seen);
}

static bool join(struct lg_clock *into, const struct lg_clock *from)
{
	bool changed = raise_to(&into->floor, READ_ONCE(from->floor));
	u64 slots = READ_ONCE(from->slots_in_use);

	use_slots(into, slots);
	for (; slots; slots &= slots - 1) {
		unsigned int slot = __builtin_ctzll(slots);

		if (raise_to(&into->at[slot], READ_ONCE(from->at[slot])))
			changed = true;
	}
	return changed;
}

void lg_clock_join(struct lg_clock *into, const struct lg_clock *from)
{
	if (join(into, from))
		lg_clock_note_change(into);
}

void lg_clock_init(struct lg_clock *clock, u32 id, bool is_callback)
{
	memset(clock, 0, sizeof(*clock));
	clock->version = (u64)id << LG_CLOCK_ID_SHIFT;
	clock->is_callback = is_callback;
	/* Nearly every callback uses the well-known keys, so each has a memo of its own. */
	clock->memo_index = id < LOCKGAP_KEY_COUNT ? id :
		LOCKGAP_KEY_COUNT + id % (LG_MEMO_SIZE - LOCKGAP_KEY_COUNT);
}

void lg_clock_reset(struct lg_timeline *timeline, struct lg_clock *clock)
{
	/* Keeping the slot would order the new thread after the one before it. */
	cmpxchg(&timeline->slots[clock->slot].owner, clock, NULL);
	clock->floor = 0;
	clock->slots_in_use = 0;
	memset(clock->at, 0, sizeof(clock->at));
	memset(clock->acquired, 0, sizeof(clock->acquired));
	lg_clock_note_change(clock);
}

void lg_clock_acquire_slow(struct lg_clock *thread, const struct lg_clock *object)
{
	/* The version comes first: a change during the join must not pass for taken. */
	u64 version = smp_load_acquire(&object->version);

	if (join(thread, object))
		lg_clock_note_change(thread);
	WRITE_ONCE(thread->acquired[object->memo_index], version);
}

void lg_clock_release_slow(struct lg_clock *thread, struct lg_clock *object)
{
	u64 id = lg_clock_release_id(thread, object);

	add_to(&object->releasers, 1);
	/* A concurrent release may have raised the same slots, and not yet the version. */
	if (join(object, thread) || READ_ONCE(object->releasers) > 1)
		lg_clock_note_change(object);
	add_to(&object->releasers, -1);
	WRITE_ONCE(thread->released[object->memo_index], id);
}

static u64 next_time(struct lg_timeline *timeline)
{
	return (u64)atomic64_inc_return(&timeline->now) << LG_SLOT_BITS;
}

static unsigned int least_recent_slot(const struct lg_timeline *timeline, bool is_callback)
{
	unsigned int end = is_callback ? LG_SLOTS : TASK_SLOTS;
	unsigned int best = is_callback ? TASK_SLOTS : 0;
	unsigned int slot;

	for (slot = best + 1; slot < end; slot++) {
		if (READ_ONCE(timeline->slots[slot].used) < READ_ONCE(timeline->slots[best].used))
			best = slot;
	}
	return best;
}

u64 lg_clock_epoch(struct lg_timeline *timeline, struct lg_clock *thread, u64 epoch)
{
	unsigned int slot = READ_ONCE(thread->slot);

	if (READ_ONCE(timeline->slots[slot].owner) != thread) {
		slot = least_recent_slot(timeline, thread->is_callback);
		WRITE_ONCE(timeline->slots[slot].owner, thread);
		WRITE_ONCE(thread->slot, slot);
	} else if (epoch > READ_ONCE(timeline->newest_floor)) {
		return epoch;
	}

	epoch = next_time(timeline) | slot;
	WRITE_ONCE(timeline->slots[slot].used, epoch);
	use_slots(thread, 1ULL << slot);
	raise_to(&thread->at[slot], epoch);
	lg_clock_note_change(thread);
	return epoch;
}

void lg_clock_after_all(struct lg_timeline *timeline, struct lg_clock *thread)
{
	u64 now = next_time(timeline);

	raise_to(&timeline->newest_floor, now);
	if (!thread) {
		raise_to(&timeline->forgotten, now);
		return;
	}
	raise_to(&thread->floor, now);
	lg_clock_note_change(thread);
}
