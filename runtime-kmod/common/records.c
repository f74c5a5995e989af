// SPDX-License-Identifier: MIT OR GPL-2.0
#include <linux/cache.h>
#include <linux/cpumask.h>
#include <linux/smp.h>

#include "../tables/intern.h"
#include "../tables/queue.h"
#include "arena.h"
#include "counters.h"
#include "records.h"
#include "ticker.h"

/* More names would tell a reader nothing new. */
#define FUNCTIONS_PER_LIMIT 8

struct cpu_queue {
	struct lg_queue queue;
} ____cacheline_aligned;

static struct lg_intern tables[LOCKGAP_RECORD_KINDS] __read_mostly;
static struct cpu_queue *queues __read_mostly;
static u32 limit_ids[LG_COUNTERS] __read_mostly;
static atomic_t functions_named[LG_COUNTERS];
static atomic_t has_news;

static const struct {
	enum lg_share share;
	unsigned int max_bits;
	enum lg_counter counter;
} kinds[] = {
	/* An id has to fit in a field of another record's key. */
	[LOCKGAP_RECORD_PATH] = { LG_SHARE_PATHS, LOCKGAP_FIELD_BITS - 1, LG_PATHS },
	[LOCKGAP_RECORD_LOCKSET] = { LG_SHARE_LOCKSETS, 15, LG_COUNTERS },
	[LOCKGAP_RECORD_CLASS] = { LG_SHARE_CLASSES, LOCKGAP_FIELD_BITS - 1, LG_CLASSES },
	[LOCKGAP_RECORD_OVERLAP] = { LG_SHARE_OVERLAPS, 22, LG_PATH_PAIRS },
	[LOCKGAP_RECORD_CANDIDATE] = { LG_SHARE_CANDIDATES, 22, LG_CANDIDATES },
	[LOCKGAP_RECORD_OBSERVATION] = { LG_SHARE_CANDIDATES, LOCKGAP_FIELD_BITS, LG_COUNTERS },
	/* The rest are few, and live in what others leave of their shares. */
	[LOCKGAP_RECORD_BINDING] = { LG_SHARE_LOCKSETS, 13, LG_COUNTERS },
	[LOCKGAP_RECORD_SPREAD] = { LG_SHARE_LOCKSETS, 14, LG_COUNTERS },
	[LOCKGAP_RECORD_SYMBOL] = { LG_SHARE_LOCKSETS, LG_SYMBOL_BITS, LG_COUNTERS },
	[LOCKGAP_RECORD_OBSERVED] = { LG_SHARE_LOCKSETS, 14, LG_COUNTERS },
	[LOCKGAP_RECORD_NOT_HELD] = { LG_SHARE_LOCKSETS, 10, LG_COUNTERS },
	[LOCKGAP_RECORD_TRIAL] = { LG_SHARE_LOCKSETS, 15, LG_COUNTERS },
	[LOCKGAP_RECORD_WINDOW] = { LG_SHARE_LOCKSETS, 14, LG_COUNTERS },
	[LOCKGAP_RECORD_LIMIT] = { LG_SHARE_LOCKSETS, 9, LG_COUNTERS },
};

int lg_records_init(void)
{
	struct lockgap_record *ring;
	unsigned int kind, bits, cpu, i;

	for (i = 0; i < LG_COUNTERS; i++)
		limit_ids[i] = lockgap_limit_of(lg_counter_name(i), strlen(lg_counter_name(i)));
	for (kind = LOCKGAP_RECORD_PATH; kind < ARRAY_SIZE(kinds); kind++) {
		tables[kind].keys = lg_arena_array(kinds[kind].share, sizeof(u64),
						   kinds[kind].max_bits, &tables[kind].bits);
		if (!tables[kind].keys)
			return -ENOMEM;
	}

	ring = lg_arena_array(LG_SHARE_QUEUES, sizeof(*ring) * nr_cpu_ids, 20, &bits);
	queues = lg_arena_alloc(sizeof(*queues) * nr_cpu_ids);
	if (!ring || !queues)
		return -ENOMEM;
	for (cpu = 0; cpu < nr_cpu_ids; cpu++) {
		queues[cpu].queue.ring = ring + ((size_t)cpu << bits);
		queues[cpu].queue.capacity = 1U << bits;
	}
	return 0;
}

static void tell_writer(void)
{
	/* The record or the count is there before the mark is read. */
	smp_mb();
	if (!atomic_read(&has_news)) {
		atomic_set(&has_news, true);
		lg_tick_soon();
	}
}

bool lg_records_take_news(void)
{
	return atomic_xchg(&has_news, false);
}

static noinline void enqueue(enum lockgap_record_kind kind, u32 id, u64 key)
{
	struct lockgap_record record = { .kind = kind, .id = id, .key = key };
	unsigned int cpu = get_cpu();

	if (!lg_queue_push(&queues[cpu].queue, &record))
		lg_count(LG_DROPPED_QUEUE_FULL);
	put_cpu();
	if (kinds[kind].counter != LG_COUNTERS)
		lg_count(kinds[kind].counter);
	tell_writer();
}

u32 lg_record(enum lockgap_record_kind kind, u64 key)
{
	bool added;
	u32 id = lg_intern(&tables[kind], key, &added);

	if (unlikely(!id)) {
		lg_count(LG_DROPPED_TABLE_FULL);
		tell_writer();
	} else if (unlikely(added)) {
		enqueue(kind, id, key);
	}
	return id;
}

void lg_meet_limit(enum lg_counter counter, u32 function_id)
{
	u64 key = lockgap_key_of(function_id, limit_ids[counter], 0, 0);

	lg_count(counter);
	if (function_id && atomic_read(&functions_named[counter]) < FUNCTIONS_PER_LIMIT &&
	    !lg_intern_find(&tables[LOCKGAP_RECORD_LIMIT], key)) {
		atomic_inc(&functions_named[counter]);
		lg_record(LOCKGAP_RECORD_LIMIT, key);
	}
}

u64 lg_record_key(enum lockgap_record_kind kind, u32 id)
{
	return lg_intern_key(&tables[kind], id);
}

size_t lg_records_drain(struct lockgap_record *records, size_t most)
{
	size_t count = 0;
	int cpu;

	/* Offline CPUs too: they may have left records behind. */
	for_each_possible_cpu(cpu) {
		while (count < most && lg_queue_pop(&queues[cpu].queue, &records[count]))
			count++;
	}
	return count;
}
