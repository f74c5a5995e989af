// SPDX-License-Identifier: MIT OR GPL-2.0
/* Hand-over that only memory barriers show. */
#include "../harness.h"

struct released {
	spinlock_t lock;
	bool is_full;
	int racy, safe;
};

static void acquire_and_drain(struct released *s)
{
	/* Pairs with the release in fill_and_release(), and the other way round below. */
	if (!smp_load_acquire(&s->is_full))
		return;
	write_both_locked(s);
	smp_store_release(&s->is_full, false);
}

static void fill_and_release(struct released *s)
{
	if (smp_load_acquire(&s->is_full))
		return;
	s->safe++;
	smp_store_release(&s->is_full, true);
	s->racy++;
}

/* The same flag without the barriers orders nothing. */
struct relaxed {
	spinlock_t lock;
	bool is_full;
	int racy;
};

static void drain_relaxed(struct relaxed *s)
{
	if (!READ_ONCE(s->is_full))
		return;
	locked(s)
		s->racy++;
	WRITE_ONCE(s->is_full, false);
}

static void fill_relaxed(struct relaxed *s)
{
	if (READ_ONCE(s->is_full))
		return;
	s->racy++;
	WRITE_ONCE(s->is_full, true);
}

struct ring_slot {
	u32 is_posted;
	int racy, safe;
};

struct ring {
	spinlock_t lock;
	unsigned int next_to_use, next_to_clean;
	struct ring_slot slots[4];
};

static void clean_slot(struct ring *s)
{
	struct ring_slot *slot = &s->slots[s->next_to_clean % ARRAY_SIZE(s->slots)];

	if (!READ_ONCE(slot->is_posted))
		return;
	dma_rmb();
	consume(slot->safe);
	consume(slot->racy);
	/* Finish reading the slot before giving it back. */
	mb();
	WRITE_ONCE(slot->is_posted, 0);
	s->next_to_clean++;
}

static void post_slot(struct ring *s)
{
	struct ring_slot *slot = &s->slots[s->next_to_use % ARRAY_SIZE(s->slots)];

	if (READ_ONCE(slot->is_posted))
		return;
	dma_rmb();
	locked(s) {
		slot->safe = s->next_to_use;
		dma_wmb();
		WRITE_ONCE(slot->is_posted, 1);
		slot->racy = s->next_to_use++;
	}
}

const struct twin barriers_twins[] = {
	RARE_TWIN(released, NULL, acquire_and_drain, fill_and_release, NULL),
	TWIN(relaxed, NULL, drain_relaxed, fill_relaxed, NULL),
	/* Posts are rare, or the next one's barrier might cover this one's late write. */
	RARE_TWIN(ring, NULL, clean_slot, post_slot, NULL),
	{}
};
