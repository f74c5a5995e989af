// SPDX-License-Identifier: MIT OR GPL-2.0
#include "shadow.h"

/* Buffers are touched once or twice. Evicting those first keeps a device's own state. */
static unsigned int least_touched_way(const struct lg_cell_set *set, unsigned long granule)
{
	unsigned int best = lg_hash(granule, 32) % LG_CELL_WAYS;
	unsigned int way;

	for (way = 0; way < LG_CELL_WAYS; way++) {
		if (set->counts[way] < set->counts[best])
			best = way;
	}
	return best;
}

bool lg_shadow_open(struct lg_shadow *shadow, unsigned long granule, struct lg_history *history)
{
	struct lg_cell_set *set = &shadow->sets[lg_hash(granule, shadow->bits)];
	unsigned int way = 0;

	if (cmpxchg(&set->busy, 0, 1))
		return false;

	while (way < LG_CELL_WAYS && set->granules[way] != granule)
		way++;
	if (way == LG_CELL_WAYS) {
		way = least_touched_way(set, granule);
		set->granules[way] = granule;
		set->counts[way] = 0;
	}
	history->set = set;
	history->touches = set->cells[way].touches;
	history->count = &set->counts[way];
	return true;
}

void lg_shadow_close(struct lg_history *history)
{
	/* Pairs with the cmpxchg() in lg_shadow_open(). */
	smp_store_release(&history->set->busy, 0);
}

/* How much of what @old could find @touch can find too. */
static unsigned int likeness(const struct lg_touch *old, const struct lg_touch *touch)
{
	if (old->flags & LG_TOUCH_FIRST)
		return 8;
	return 4 * (old->bytes == touch->bytes && old->flags == touch->flags) +
	       2 * (old->held[0] == touch->held[0] && old->held[1] == touch->held[1]) +
	       !(old->flags & LG_TOUCH_WRITE);
}

/* Ties are broken by the time, so that no class is always the one to go. */
static struct lg_touch *most_alike(struct lg_history *history, const struct lg_touch *touch)
{
	unsigned int start = lg_hash(touch->stamp + touch->class_id, 32);
	struct lg_touch *best = NULL;
	unsigned int best_likeness = 0, i;

	for (i = 0; i < LG_CELL_TOUCHES; i++) {
		struct lg_touch *old = &history->touches[(start + i) % LG_CELL_TOUCHES];
		unsigned int score = likeness(old, touch);

		if (!best || score > best_likeness) {
			best = old;
			best_likeness = score;
		}
	}
	return best;
}

void lg_shadow_remember(struct lg_history *history, const struct lg_touch *touch)
{
	unsigned int i;

	for (i = 0; i < *history->count; i++) {
		struct lg_touch *old = &history->touches[i];

		if (old->class_id == touch->class_id && old->bytes == touch->bytes) {
			*old = *touch;
			return;
		}
	}
	if (i < LG_CELL_TOUCHES)
		history->touches[(*history->count)++] = *touch;
	else
		*most_alike(history, touch) = *touch;
}

static bool share_a_lock(const u16 *a, const u16 *b)
{
	unsigned int i, j;

	for (i = 0; i < LG_MAX_HELD && a[i]; i++) {
		for (j = 0; j < LG_MAX_HELD && b[j]; j++) {
			bool same = (a[i] | LG_HELD_SHARED) == (b[j] | LG_HELD_SHARED);

			if (same && !(a[i] & b[j] & LG_HELD_SHARED))
				return true;
		}
	}
	return false;
}

bool lg_touches_conflict(const struct lg_touch *a, const struct lg_touch *b)
{
	return (a->bytes & b->bytes) && ((a->flags | b->flags) & LG_TOUCH_WRITE) &&
	       !share_a_lock(a->held, b->held);
}
