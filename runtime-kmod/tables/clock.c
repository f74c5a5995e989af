// SPDX-License-Identifier: MIT OR GPL-2.0
#include "clock.h"

#define ID_SHIFT 44
#define ONE_EPOCH ((u64)LG_MAX_SLOTS)
#define ONE_ERA (ONE_EPOCH * LG_EPOCHS_PER_ERA)
/* In the timeline's era. An era without epochs need not end. */
#define HAS_EPOCHS 1ULL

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

void lg_clock_note_change(struct lg_clock *clock)
{
	u32 *key_version;

	lg_add(&clock->version, 1);
	key_version = READ_ONCE(clock->key_version);
	if (key_version)
		lg_add(key_version, 1);
}

static void use_slots(u64 *word, u64 slots)
{
	u64 seen;

	do {
		seen = READ_ONCE(*word);
	} while (slots & ~seen && cmpxchg(word, seen, seen | slots) != seen);
}

static __always_inline bool join_word(struct lg_clock *into, const struct lg_clock *from,
				      unsigned int word, u64 floor)
{
	const u64 *theirs = &from->at[word * LG_SLOTS_PER_WORD];
	u64 *ours = &into->at[word * LG_SLOTS_PER_WORD];
	u64 slots = READ_ONCE(from->slots_in_use[word]);
	bool changed = false;

	for (; slots; slots &= slots - 1) {
		unsigned int slot = __builtin_ctzll(slots);
		u64 epoch = READ_ONCE(theirs[slot]);

		if (likely(epoch <= READ_ONCE(ours[slot])) || epoch <= floor)
			continue;
		use_slots(&into->slots_in_use[word], 1ULL << slot);
		changed |= raise_to(&ours[slot], epoch);
	}
	return changed;
}

static bool join(struct lg_clock *into, const struct lg_clock *from)
{
	bool changed = raise_to(&into->floor, READ_ONCE(from->floor));
	u64 floor = READ_ONCE(into->floor);
	unsigned int word;

	for (word = 0; word < from->slot_words; word++)
		changed |= join_word(into, from, word, floor);
	return changed;
}

static void renew_identity(struct lg_clock *clock)
{
	u64 mixed = (clock->version ^ clock->version >> 32) * LG_HASH_FACTOR;

	clock->identity = (mixed ^ mixed >> 29) * LG_HASH_FACTOR;
}

void lg_clock_init(const struct lg_timeline *timeline, struct lg_clock *clock, u32 id,
		   bool is_callback)
{
	clock->version = (u64)id << ID_SHIFT;
	clock->slot_words = timeline->slot_count / LG_SLOTS_PER_WORD;
	clock->peer_index = lg_hash(id, 32) % LG_PEERS;
	clock->is_callback = is_callback;
	renew_identity(clock);
}

void lg_clock_reset(struct lg_timeline *timeline, struct lg_clock *clock)
{
	/* Keeping the slot would order the new thread after the one before it. */
	cmpxchg(&timeline->slots[clock->slot].owner, clock, NULL);
	clock->floor = 0;
	memset(clock->slots_in_use, 0, sizeof(clock->slots_in_use));
	memset(clock->at, 0, timeline->slot_count * sizeof(*clock->at));
	memset(clock->acquired, 0, sizeof(clock->acquired));
	lg_clock_note_change(clock);
	renew_identity(clock);
}

void lg_clock_acquire_slow(struct lg_clock *thread, struct lg_clock *object)
{
	/* The version comes first: a change during the join must not pass for taken. */
	u64 version = smp_load_acquire(&object->version);

	if (join(thread, object))
		lg_clock_note_change(thread);
	WRITE_ONCE(object->given[thread->peer_index], version ^ thread->identity);
}

void lg_clock_release_slow(const struct lg_clock *thread, struct lg_clock *object)
{
	/* As above. */
	u64 version = smp_load_acquire(&thread->version);

	lg_add(&object->releasers, 1);
	/* A concurrent release may have raised the same slots, and not yet the version. */
	if (join(object, thread) || READ_ONCE(object->releasers) > 1)
		lg_clock_note_change(object);
	lg_add(&object->releasers, -1);
	WRITE_ONCE(object->holds[thread->peer_index], version);
}

/* Tasks search from the bottom and callbacks from the top. Each kind keeps a quarter to itself. */
static struct lg_slot *least_recent_slot(const struct lg_timeline *timeline, bool is_callback,
					 u64 *oldest)
{
	unsigned int count = timeline->slot_count, i;
	struct lg_slot *best = timeline->slots;

	*oldest = ~0ULL;
	for (i = 0; *oldest && i < count - count / 4; i++) {
		struct lg_slot *slot = &timeline->slots[is_callback ? count - 1 - i : i];
		u64 used = READ_ONCE(slot->used);

		if (used < *oldest) {
			*oldest = used;
			best = slot;
		}
	}
	return best;
}

bool lg_clock_claim_slot(struct lg_timeline *timeline, struct lg_clock *thread, u64 now)
{
	struct lg_slot *slot = &timeline->slots[READ_ONCE(thread->slot)];
	u64 used;

	if (likely(READ_ONCE(slot->owner) == thread)) {
		WRITE_ONCE(slot->used, now);
		return false;
	}
	/* Threads that start together must not share a slot. A free one is lost only once. */
	do {
		slot = least_recent_slot(timeline, thread->is_callback, &used);
	} while (cmpxchg(&slot->used, used, now) != used && !used);
	WRITE_ONCE(slot->owner, thread);
	WRITE_ONCE(thread->slot, slot - timeline->slots);
	return used;
}

/* Returns a time that is later than every epoch so far, and earlier than all to come. */
static u64 end_era(struct lg_timeline *timeline)
{
	u64 era = READ_ONCE(timeline->era);
	u64 next = (era & ~HAS_EPOCHS) + ONE_ERA;

	if (!(era & HAS_EPOCHS))
		return era;
	/* If this fails, somebody else has just ended it. */
	cmpxchg(&timeline->era, era, next);
	return next;
}

static u64 next_epoch(struct lg_timeline *timeline, unsigned int slot)
{
	u64 *newest = &timeline->slots[slot].newest_epoch;

	for (;;) {
		u64 last = READ_ONCE(*newest), era = READ_ONCE(timeline->era);
		u64 start = era & ~HAS_EPOCHS;
		u64 epoch = max(last, start + slot) + ONE_EPOCH;

		if (!(era & HAS_EPOCHS))
			cmpxchg(&timeline->era, era, era | HAS_EPOCHS);
		else if (epoch >= start + ONE_ERA)
			end_era(timeline);
		else if (cmpxchg(newest, last, epoch) == last)
			return epoch;
	}
}

u64 lg_clock_epoch(struct lg_timeline *timeline, struct lg_clock *thread, u64 epoch)
{
	unsigned int slot = READ_ONCE(thread->slot);

	if (lg_slot_of(epoch) == slot && epoch > READ_ONCE(timeline->era))
		return epoch;

	epoch = next_epoch(timeline, slot);
	use_slots(&thread->slots_in_use[slot / LG_SLOTS_PER_WORD], 1ULL << slot % LG_SLOTS_PER_WORD);
	raise_to(&thread->at[slot], epoch);
	lg_clock_note_change(thread);
	return epoch;
}

void lg_clock_after_all(struct lg_timeline *timeline, struct lg_clock *thread)
{
	if (raise_to(thread ? &thread->floor : &timeline->forgotten, end_era(timeline)) && thread)
		lg_clock_note_change(thread);
}
