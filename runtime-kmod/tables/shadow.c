// SPDX-License-Identifier: MIT OR GPL-2.0
#include "shadow.h"

/* Buffers are touched once or twice. Evicting those first keeps a device's own state. */
static unsigned int least_used_way(const struct lg_cell_set *set, unsigned long granule)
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

	history->evicted = 0;
	while (way < LG_CELL_WAYS && set->granules[way] != granule)
		way++;
	if (way == LG_CELL_WAYS) {
		way = least_used_way(set, granule);
		history->evicted = set->counts[way] ? set->granules[way] : 0;
		set->granules[way] = granule;
		set->counts[way] = 0;
	}
	history->set = set;
	history->entries = set->cells[way].entries;
	history->count = &set->counts[way];
	return true;
}

void lg_shadow_close(struct lg_history *history)
{
	/* Pairs with the cmpxchg() in lg_shadow_open(). */
	smp_store_release(&history->set->busy, 0);
}

/* A score: how well @entry would stand in for @old in finding races. */
static unsigned int likeness(const struct lg_shadow_entry *old, const struct lg_shadow_entry *entry)
{
	if (old->flags & LG_ENTRY_SETUP)
		return 8;
	return 4 * (old->bytes == entry->bytes && old->flags == entry->flags) +
	       2 * (old->locks.held[0] == entry->locks.held[0] &&
		    old->locks.held[1] == entry->locks.held[1]) +
	       !(old->flags & LG_ENTRY_WRITE);
}

/* Ties are broken by the time, so that no class is always the one to go. */
static struct lg_shadow_entry *most_alike(struct lg_history *history,
					  const struct lg_shadow_entry *entry)
{
	unsigned int start = lg_hash(entry->epoch + entry->class_id, 32);
	struct lg_shadow_entry *best = NULL;
	unsigned int best_likeness = 0, i;

	for (i = 0; i < LG_CELL_ENTRIES; i++) {
		struct lg_shadow_entry *old = &history->entries[(start + i) % LG_CELL_ENTRIES];
		unsigned int score = likeness(old, entry);

		if (!best || score > best_likeness) {
			best = old;
			best_likeness = score;
		}
	}
	return best;
}

bool lg_shadow_remember(struct lg_history *history, const struct lg_shadow_entry *entry)
{
	struct lg_shadow_entry *old;
	unsigned int i;
	bool was_setup;

	for (i = 0; i < *history->count; i++) {
		old = &history->entries[i];
		if (old->class_id == entry->class_id && old->bytes == entry->bytes) {
			*old = *entry;
			return true;
		}
	}
	if (i < LG_CELL_ENTRIES) {
		history->entries[(*history->count)++] = *entry;
		return true;
	}
	old = most_alike(history, entry);
	was_setup = old->flags & LG_ENTRY_SETUP;
	*old = *entry;
	return was_setup;
}
