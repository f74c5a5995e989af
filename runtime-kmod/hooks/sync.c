// SPDX-License-Identifier: MIT OR GPL-2.0
#include <linux/sizes.h>

#include "../common/arena.h"
#include "../common/records.h"
#include "../common/ticker.h"
#include "sync.h"

/* Three interrupt levels, and a few queues with a handler, a poll and a task each. */
#define SLOTS_PER_CPU 10
#define SLOTS_BESIDES 96
/* A wider clock leaves room for fewer, so the memory bounds the width from both sides. */
#define LEAST_SLOTS_PER_MB 2
#define MOST_SLOTS_PER_MB 6

struct lg_timeline lg_timeline ____cacheline_aligned;
struct lg_objects lg_objects ____cacheline_aligned;
struct lg_clock *lg_well_known[LOCKGAP_KEY_COUNT] __read_mostly;

static struct lg_clock *returned __read_mostly;
static struct lg_memo *memos __read_mostly;
static unsigned int memo_bits __read_mostly;
static u32 next_clock_id = 1;
static bool has_evicted;

static unsigned int slot_count(void)
{
	unsigned int megabytes = lg_arena_size() >> 20;
	unsigned int wanted = max(SLOTS_BESIDES + SLOTS_PER_CPU * nr_cpu_ids,
				  LEAST_SLOTS_PER_MB * megabytes);
	unsigned int most = rounddown(MOST_SLOTS_PER_MB * megabytes, LG_SLOTS_PER_WORD);

	return clamp_t(unsigned int, min(roundup(wanted, LG_SLOTS_PER_WORD), most),
		       LG_SLOTS_PER_WORD, LG_MAX_SLOTS);
}

struct lg_clock *lg_new_clocks(unsigned int count, bool is_callback)
{
	struct lg_clock *clocks = lg_arena_alloc(count * lg_clock_size(&lg_timeline));
	unsigned int i;

	for (i = 0; clocks && i < count; i++)
		lg_clock_init(&lg_timeline, lg_clock_at(clocks, i), next_clock_id++, is_callback);
	return clocks;
}

int lg_sync_init(void)
{
	struct lg_clock *well_known;
	unsigned int key;

	lg_timeline.slot_count = slot_count();
	lg_timeline.slots = lg_arena_alloc(lg_timeline.slot_count * sizeof(struct lg_slot));
	memos = lg_arena_array(LG_SHARE_MEMOS, sizeof(*memos), order_base_2(nr_cpu_ids), &memo_bits);
	returned = lg_new_clocks(nr_cpu_ids, true);
	well_known = lg_new_clocks(LOCKGAP_KEY_COUNT, true);
	if (!lg_timeline.slots || !memos || !returned || !well_known)
		return -ENOMEM;
	for (key = 0; key < LOCKGAP_KEY_COUNT; key++)
		lg_well_known[key] = lg_clock_at(well_known, key);
	return 0;
}

int lg_sync_fill_arena(void)
{
	size_t clock_bytes = LG_CLOCKS_PER_SET * lg_clock_size(&lg_timeline);
	size_t fit = lg_arena_left() / (sizeof(struct lg_object_set) + clock_bytes);
	char *clocks;

	lg_objects.set_count = clamp_t(size_t, fit, 2, SZ_32K);
	lg_objects.sets = lg_arena_alloc(lg_objects.set_count * sizeof(struct lg_object_set));
	clocks = lg_arena_alloc(lg_objects.set_count * clock_bytes);
	if (!lg_objects.sets || !clocks)
		return -ENOMEM;
	lg_objects_init(&lg_objects, &lg_timeline, clocks, next_clock_id);
	return 0;
}

struct lg_memo *lg_memo_of_cpu(unsigned int cpu)
{
	return &memos[cpu & ((1U << memo_bits) - 1)];
}

/* A memo spares the search that marks a key as in use. So while room is short, notes expire. */
void lg_sync_tick(void)
{
	u32 now = lg_ticks() / (MSEC_PER_SEC / LG_TICK_MS / 8);

	if (lg_objects.now == now)
		return;
	WRITE_ONCE(lg_objects.now, now);
	if (READ_ONCE(has_evicted))
		lg_objects_expire(&lg_objects);
	WRITE_ONCE(has_evicted, false);
}

struct lg_clock *lg_new_object(unsigned long key, u32 function_id)
{
	struct lg_clock *clock;
	bool evicted;

	preempt_disable();
	clock = lg_objects_add(&lg_objects, key, &evicted);
	preempt_enable();
	if (!evicted)
		return clock;
	lg_meet_limit(LG_EVICTED_CLOCKS, function_id);
	if (!READ_ONCE(has_evicted)) {
		WRITE_ONCE(has_evicted, true);
		lg_tick_soon();
	}
	return clock;
}

void lg_release_to(const struct lg_clock *thread, struct lg_clock *object)
{
	lg_clock_release(thread, object);
	if (unlikely(object->spill_of))
		lg_objects_share_spill(&lg_objects, object);
}

void lg_release_well_known(struct lg_clock *thread, enum lockgap_key key)
{
	u64 version = READ_ONCE(thread->version);

	lg_clock_release(thread, key == LOCKGAP_KEY_RETURNED ?
			 lg_clock_at(returned, raw_smp_processor_id()) : lg_well_known[key]);
	WRITE_ONCE(thread->released[key], version);
}

/* Few callbacks and calls wait for all that have returned, so they are the ones to pay. */
static void acquire_returned(struct lg_clock *thread)
{
	unsigned int cpu;

	for (cpu = 0; cpu < nr_cpu_ids; cpu++)
		lg_clock_acquire(thread, lg_clock_at(returned, cpu));
}

void lg_acquire_well_known(struct lg_clock *thread, enum lockgap_key key)
{
	/* A change during the acquire must not pass for taken. */
	u64 version = smp_load_acquire(&lg_well_known[key]->version);

	if (key == LOCKGAP_KEY_RETURNED) {
		acquire_returned(thread);
		return;
	}
	lg_clock_acquire(thread, lg_well_known[key]);
	WRITE_ONCE(thread->acquired[key], version);
}
