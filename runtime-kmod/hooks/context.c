// SPDX-License-Identifier: MIT OR GPL-2.0
#include <linux/bitmap.h>

#include "../common/arena.h"
#include "context.h"
#include "observe.h"

#define INTERRUPT_LEVELS (LOCKGAP_LEVELS - 1)
#define MAX_PROBES 32
#define TURNED_AWAY_BITS 16

DEFINE_PER_CPU(struct lg_cpu, lg_cpu);
struct lockgap_site lg_no_call;
struct lg_context lg_nowhere;

static const void **owners __read_mostly;
static struct lg_context *task_contexts __read_mostly;
static struct lg_context *interrupt_contexts __read_mostly;
static unsigned long *contexts_in_use __read_mostly;
static unsigned int task_bits __read_mostly;
static DECLARE_BITMAP(turned_away, 1 << TURNED_AWAY_BITS);

static void init_context(struct lg_context *context, enum lockgap_level level,
			 struct lg_clock *clock, unsigned int cpu)
{
	context->hot.call = &lg_no_call;
	context->hot.signature = LOCKGAP_NO_LOCKS;
	context->level = level;
	context->held_guard.state = LG_HELD_WITHOUT_SECTION;
	context->quick_locks = lg_wants_to_observe() ? 0 : LG_MAX_SECTIONS;
	/* The rest of the outermost frame is the same for every callback. */
	context->frames[0].call = &lg_no_call;
	context->frames[0].thread = clock;
	context->own = clock;
	context->thread = clock;
	context->memo = lg_memo_of_cpu(cpu);
}

static int init_interrupt_contexts(void)
{
	struct lg_clock *clocks = lg_new_clocks(INTERRUPT_LEVELS * nr_cpu_ids, true);
	unsigned int level, i;
	int cpu;

	interrupt_contexts = lg_arena_alloc(sizeof(struct lg_context) * INTERRUPT_LEVELS *
					    nr_cpu_ids);
	if (!clocks || !interrupt_contexts)
		return -ENOMEM;
	for_each_possible_cpu(cpu) {
		per_cpu(lg_cpu, cpu).levels[LOCKGAP_TASK] = &lg_nowhere;
		for (level = LOCKGAP_SOFTIRQ; level < LOCKGAP_LEVELS; level++) {
			i = cpu * INTERRUPT_LEVELS + level - LOCKGAP_SOFTIRQ;
			init_context(&interrupt_contexts[i], level, lg_clock_at(clocks, i), cpu);
			per_cpu(lg_cpu, cpu).levels[level] = &interrupt_contexts[i];
		}
	}
	return 0;
}

int lg_contexts_init(void)
{
	unsigned int count, i;
	struct lg_clock *clocks;

	task_bits = lg_arena_bits(LG_SHARE_TASKS,
				  sizeof(struct lg_context) + lg_clock_size(&lg_timeline), 15);
	count = 1U << task_bits;
	task_contexts = lg_arena_alloc(count * sizeof(*task_contexts));
	owners = lg_arena_alloc(count * sizeof(*owners));
	contexts_in_use = lg_arena_alloc(BITS_TO_LONGS(count) * sizeof(long));
	clocks = lg_new_clocks(count + 1, false);
	if (!task_contexts || !owners || !contexts_in_use || !clocks)
		return -ENOMEM;

	for (i = 0; i < count; i++)
		init_context(&task_contexts[i], LOCKGAP_TASK, lg_clock_at(clocks, i), 0);
	init_context(&lg_nowhere, LOCKGAP_TASK, lg_clock_at(clocks, count), 0);
	lg_nowhere.hot.signature = 0;
	lg_nowhere.hot.own_locks = LG_MAX_SECTIONS;
	lg_nowhere.hot.depth = LG_BOTTOMLESS;
	lg_nowhere.held_count = LG_MAX_HELD;
	lg_nowhere.held[LG_MAX_HELD - 1].state = LG_HELD_WITHOUT_SECTION;
	lg_nowhere.deferred_count = LG_MAX_DEFERRED;
	lg_nowhere.locks_lost = true;
	return init_interrupt_contexts();
}

/* The first place in owners, of those that @owner may have, that holds @occupant, or -1. */
static int find_index(const void *owner, const void *occupant)
{
	unsigned int home = lg_hash((unsigned long)owner, task_bits);
	unsigned int probe;

	for (probe = 0; probe < MAX_PROBES; probe++) {
		unsigned int index = (home + probe) & ((1U << task_bits) - 1);

		if (READ_ONCE(owners[index]) == occupant)
			return index;
	}
	return -1;
}

static void start_afresh(struct lg_context *context, const void *owner)
{
	context->level = lg_in_threaded_softirq() ? LOCKGAP_SOFTIRQ : LOCKGAP_TASK;
	WRITE_ONCE(context->hot.depth, 0);
	context->hot.call = &lg_no_call;
	context->hot.signature = LOCKGAP_NO_LOCKS;
	context->hot.budget = 0;
	context->owes = false;
	context->hot.own_locks = 0;
	context->held_count = 0;
	context->has_nodes = false;
	memset(context->sections, 0, sizeof(context->sections));
	context->stalls_paid_until = 0;
	context->locks_lost = 0;
	context->lockset_known = false;
	context->deferred_count = 0;
	context->declared = 0;
	context->epoch = 0;
	context->thread = context->own;
	memset(context->recent, 0, sizeof(context->recent));
	lg_clock_reset(&lg_timeline, context->own);
	WRITE_ONCE(context->owner, owner);
}

static int claim_context(const void *owner)
{
	int index = find_index(owner, NULL);

	while (index >= 0 && cmpxchg(&owners[index], NULL, owner))
		index = find_index(owner, NULL);
	if (index >= 0) {
		start_afresh(&task_contexts[index], owner);
		set_bit(index, contexts_in_use);
	}
	return index;
}

static struct lg_context *find_task_context(void)
{
	const void *owner = lg_current_owner();
	int index = find_index(owner, owner);
	unsigned int mark = lg_hash(current->pid, TURNED_AWAY_BITS);

	/* A task that was turned away once may hold locks that we never saw it take. */
	if (index < 0 && !test_bit(mark, turned_away))
		index = claim_context(owner);
	if (index < 0) {
		set_bit(mark, turned_away);
		return &lg_nowhere;
	}
	task_contexts[index].memo = lg_memo_of_cpu(raw_smp_processor_id());
	this_cpu_write(lg_cpu.levels[LOCKGAP_TASK], &task_contexts[index]);
	return &task_contexts[index];
}

struct lg_context *lg_current_context(void)
{
	return lg_last_context() ?: find_task_context();
}

static void forget_owner(const void *owner)
{
	int index = find_index(owner, owner);

	if (index < 0)
		return;
	/* A kthread may end without returning from its function. */
	WRITE_ONCE(task_contexts[index].hot.depth, 0);
	WRITE_ONCE(task_contexts[index].owner, NULL);
	clear_bit(index, contexts_in_use);
	/* The next owner must not see the writes above after its own. */
	smp_store_release(&owners[index], NULL);
}

void lg_forget_task(struct task_struct *task)
{
	forget_owner(lg_owner(task, false));
	if (IS_ENABLED(CONFIG_PREEMPT_RT))
		forget_owner(lg_owner(task, true));
}

struct lg_context *lg_next_task_context(unsigned int *cursor)
{
	unsigned int index = find_next_bit(contexts_in_use, 1U << task_bits, *cursor);

	*cursor = index + 1;
	return index < 1U << task_bits ? &task_contexts[index] : NULL;
}

struct lg_context *lg_next_context(unsigned int *cursor)
{
	unsigned int interrupts = INTERRUPT_LEVELS * nr_cpu_ids;
	unsigned int task_cursor = *cursor - interrupts;
	struct lg_context *context;

	if (*cursor < interrupts)
		return &interrupt_contexts[(*cursor)++];
	context = lg_next_task_context(&task_cursor);
	*cursor = interrupts + task_cursor;
	return context;
}

unsigned long lg_accesses_in_contexts(void)
{
	unsigned long total = 0;
	unsigned int i;

	/* A context's count outlives its tasks. */
	for (i = 0; i < 1U << task_bits; i++)
		total += READ_ONCE(task_contexts[i].hot.accesses);
	for (i = 0; i < INTERRUPT_LEVELS * nr_cpu_ids; i++)
		total += READ_ONCE(interrupt_contexts[i].hot.accesses);
	return total;
}
