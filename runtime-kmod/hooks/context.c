// SPDX-License-Identifier: MIT OR GPL-2.0
#include <linux/bitmap.h>

#include "../common/arena.h"
#include "../common/counters.h"
#include "context.h"
#include "sync.h"

#define INTERRUPT_LEVELS (LOCKGAP_LEVELS - 1)
#define MAX_PROBES 32
#define TURNED_AWAY_BITS 16

DEFINE_PER_CPU(struct lg_cpu, lg_cpu);
struct task_struct **lg_tasks __read_mostly;
struct lg_context *lg_task_contexts __read_mostly;
struct lg_context lg_nowhere;

static struct lg_context *interrupt_contexts __read_mostly;
static unsigned long *contexts_in_use __read_mostly;
static unsigned int task_bits __read_mostly;
static DECLARE_BITMAP(turned_away, 1 << TURNED_AWAY_BITS);

static void init_context(struct lg_context *context, enum lockgap_level level)
{
	context->level = level;
	context->thread = &context->own;
	lg_clock_init(&context->own, lg_new_clock_id(), level != LOCKGAP_TASK);
}

int lg_contexts_init(void)
{
	unsigned int i;
	int cpu;

	lg_task_contexts = lg_arena_array(LG_SHARE_TASKS, sizeof(struct lg_context), 15,
					  &task_bits);
	lg_tasks = lg_arena_alloc(sizeof(*lg_tasks) << task_bits);
	contexts_in_use = lg_arena_alloc(BITS_TO_LONGS(1U << task_bits) * sizeof(long));
	interrupt_contexts = lg_arena_alloc(sizeof(struct lg_context) * INTERRUPT_LEVELS *
					    nr_cpu_ids);
	if (!lg_task_contexts || !lg_tasks || !contexts_in_use || !interrupt_contexts)
		return -ENOMEM;

	init_context(&lg_nowhere, LOCKGAP_TASK);
	lg_nowhere.depth = LG_MAX_DEPTH + 1;
	lg_nowhere.held_count = LG_MAX_HELD;
	for (i = 0; i < 1U << task_bits; i++)
		init_context(&lg_task_contexts[i], LOCKGAP_TASK);
	for (i = 0; i < INTERRUPT_LEVELS * nr_cpu_ids; i++)
		init_context(&interrupt_contexts[i], LOCKGAP_SOFTIRQ + i % INTERRUPT_LEVELS);
	for_each_possible_cpu(cpu)
		per_cpu(lg_cpu, cpu).levels = &interrupt_contexts[cpu * INTERRUPT_LEVELS];
	return 0;
}

/* The first place in lg_tasks, of those that @task may have, that holds @occupant, or -1. */
static int find_index(const struct task_struct *task, const struct task_struct *occupant)
{
	unsigned int home = lg_hash((unsigned long)task, task_bits);
	unsigned int probe;

	for (probe = 0; probe < MAX_PROBES; probe++) {
		unsigned int index = (home + probe) & ((1U << task_bits) - 1);

		if (READ_ONCE(lg_tasks[index]) == occupant)
			return index;
	}
	return -1;
}

static void start_afresh(struct lg_context *context)
{
	WRITE_ONCE(context->depth, 0);
	context->hot.budget = 0;
	context->hot.own_locks = 0;
	context->held_count = 0;
	context->sections_in_use = 0;
	context->stalls_paid_until = 0;
	context->locks_lost = 0;
	context->lockset_known = false;
	context->deferred_count = 0;
	context->declared = 0;
	context->epoch = 0;
	context->thread = &context->own;
	memset(context->recent, 0, sizeof(context->recent));
	lg_clock_reset(&lg_timeline, &context->own);
}

static int claim_context(void)
{
	int index = find_index(current, NULL);

	while (index >= 0 && cmpxchg(&lg_tasks[index], NULL, current))
		index = find_index(current, NULL);
	if (index >= 0) {
		start_afresh(&lg_task_contexts[index]);
		set_bit(index, contexts_in_use);
	}
	return index;
}

struct lg_context *lg_find_task_context(void)
{
	int index = find_index(current, current);
	unsigned int mark = lg_hash(current->pid, TURNED_AWAY_BITS);

	/* A task that was turned away once may hold locks that we never saw it take. */
	if (index < 0 && !test_bit(mark, turned_away))
		index = claim_context();
	if (index < 0) {
		set_bit(mark, turned_away);
		lg_count(LG_DROPPED_TOO_MANY_TASKS);
		return &lg_nowhere;
	}
	this_cpu_write(lg_cpu.last_index, index);
	return &lg_task_contexts[index];
}

void lg_forget_task(struct task_struct *task)
{
	int index = find_index(task, task);

	if (index < 0)
		return;
	/* A kthread may end without returning from its function. */
	WRITE_ONCE(lg_task_contexts[index].depth, 0);
	clear_bit(index, contexts_in_use);
	/* The next owner must not see the writes above after its own. */
	smp_store_release(&lg_tasks[index], NULL);
}

struct lg_context *lg_next_context(unsigned int *cursor)
{
	unsigned int interrupts = INTERRUPT_LEVELS * nr_cpu_ids;
	unsigned int index;

	if (*cursor < interrupts)
		return &interrupt_contexts[(*cursor)++];

	index = find_next_bit(contexts_in_use, 1U << task_bits, *cursor - interrupts);
	*cursor = interrupts + index + 1;
	return index < 1U << task_bits ? &lg_task_contexts[index] : NULL;
}

unsigned long lg_accesses_in_contexts(void)
{
	unsigned long total = 0;
	unsigned int i;

	/* A context's count outlives its tasks. */
	for (i = 0; i < 1U << task_bits; i++)
		total += READ_ONCE(lg_task_contexts[i].hot.accesses);
	for (i = 0; i < INTERRUPT_LEVELS * nr_cpu_ids; i++)
		total += READ_ONCE(interrupt_contexts[i].hot.accesses);
	return total;
}
