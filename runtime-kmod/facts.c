// SPDX-License-Identifier: MIT OR GPL-2.0
#include <linux/cache.h>
#include <linux/cpumask.h>
#include <linux/smp.h>

#include "arena.h"
#include "counters.h"
#include "facts.h"
#include "intern.h"
#include "queue.h"

struct cpu_queue {
	struct lg_queue queue;
} ____cacheline_aligned;

static struct lg_intern tables[LOCKGAP_FACT_SPREAD + 1] __read_mostly;
static struct cpu_queue *queues __read_mostly;

static const struct {
	enum lg_share share;
	unsigned int max_bits;
	enum lg_counter counter;
} kinds[] = {
	/* An id has to fit in a field of another fact's key. */
	[LOCKGAP_FACT_PATH] = { LG_SHARE_PATHS, LOCKGAP_FIELD_BITS - 1, LG_PATHS },
	[LOCKGAP_FACT_LOCKSET] = { LG_SHARE_LOCKSETS, 15, LG_COUNTERS },
	[LOCKGAP_FACT_CLASS] = { LG_SHARE_CLASSES, LOCKGAP_FIELD_BITS - 1, LG_CLASSES },
	[LOCKGAP_FACT_OVERLAP] = { LG_SHARE_OVERLAPS, 22, LG_PATH_PAIRS },
	[LOCKGAP_FACT_MEETING] = { LG_SHARE_MEETINGS, 22, LG_MEETINGS },
	/* These two are few, and live in what locksets leave of their share. */
	[LOCKGAP_FACT_BINDING] = { LG_SHARE_LOCKSETS, 13, LG_COUNTERS },
	[LOCKGAP_FACT_SPREAD] = { LG_SHARE_LOCKSETS, 14, LG_COUNTERS },
};

int lg_facts_init(void)
{
	struct lockgap_fact *slots;
	unsigned int kind, bits, cpu;

	for (kind = LOCKGAP_FACT_PATH; kind < ARRAY_SIZE(kinds); kind++) {
		tables[kind].keys = lg_arena_array(kinds[kind].share, sizeof(u64),
						   kinds[kind].max_bits, &tables[kind].bits);
		if (!tables[kind].keys)
			return -ENOMEM;
	}

	slots = lg_arena_array(LG_SHARE_QUEUES, sizeof(*slots) * nr_cpu_ids, 20, &bits);
	queues = lg_arena_take(sizeof(*queues) * nr_cpu_ids);
	if (!slots || !queues)
		return -ENOMEM;
	for (cpu = 0; cpu < nr_cpu_ids; cpu++) {
		queues[cpu].queue.slots = slots + ((size_t)cpu << bits);
		queues[cpu].queue.capacity = 1U << bits;
	}
	return 0;
}

static noinline void say(enum lockgap_fact_kind kind, u32 id, u64 key)
{
	struct lockgap_fact fact = { .kind = kind, .id = id, .key = key };
	unsigned int cpu = get_cpu();

	if (!lg_queue_push(&queues[cpu].queue, &fact))
		lg_count(LG_DROPPED_QUEUE_FULL);
	put_cpu();
	if (kinds[kind].counter != LG_COUNTERS)
		lg_count(kinds[kind].counter);
}

u32 lg_fact(enum lockgap_fact_kind kind, u64 key)
{
	bool added;
	u32 id = lg_intern(&tables[kind], key, &added);

	if (unlikely(!id))
		lg_count(LG_DROPPED_TABLE_FULL);
	else if (unlikely(added))
		say(kind, id, key);
	return id;
}

bool lg_fact_is_known(enum lockgap_fact_kind kind, u64 key)
{
	return lg_intern_find(&tables[kind], key);
}

u64 lg_fact_key(enum lockgap_fact_kind kind, u32 id)
{
	return lg_intern_key(&tables[kind], id);
}

size_t lg_facts_drain(struct lockgap_fact *facts, size_t most)
{
	size_t count = 0;
	int cpu;

	/* Offline CPUs too: they may have left messages behind. */
	for_each_possible_cpu(cpu) {
		while (count < most && lg_queue_pop(&queues[cpu].queue, &facts[count]))
			count++;
	}
	return count;
}
