// SPDX-License-Identifier: MIT OR GPL-2.0
#include "../common/records.h"
#include "overlap.h"

#define TASKS_PER_SEARCH 8

static u32 extend(u32 path, u32 function_id, u32 call_id)
{
	return lg_record(LOCKGAP_RECORD_PATH, lockgap_key_of(path, function_id, call_id, 0));
}

u32 lg_current_path(struct lg_context *context)
{
	unsigned int known = context->hot.depth;
	u32 path;

	while (known && !context->frames[known - 1].path)
		known--;
	path = known ? context->frames[known - 1].path : 0;

	for (; known < context->hot.depth; known++) {
		struct lg_frame *frame = &context->frames[known];

		path = extend(path, frame->function_id, frame->call_id);
		if (!path)
			break;
		WRITE_ONCE(frame->path, path);
	}
	return path;
}

/*
 * The owner keeps running, and counts a change before it writes a frame. A frame
 * read between two equal counts is therefore real. When the count moves, the
 * frames read so far still form a path that was running a moment ago.
 */
static u32 path_of_other(const struct lg_context *other)
{
	/* Pairs with the barrier in push(). */
	u32 changes = smp_load_acquire(&other->changes);
	/* Pairs with the release of the depth in push(). */
	u32 depth = min_t(u32, smp_load_acquire(&other->hot.depth), LG_MAX_DEPTH);
	u32 path = 0, i;

	for (i = 0; i < depth; i++) {
		const struct lg_frame *frame = &other->frames[i];
		u32 function_id = READ_ONCE(frame->function_id);
		u32 call_id = READ_ONCE(frame->call_id);
		u32 known = READ_ONCE(frame->path);

		/* The frame is read before the count is read again. */
		smp_rmb();
		if (READ_ONCE(other->changes) != changes)
			break;
		path = known ?: extend(path, function_id, call_id);
		if (!path)
			break;
	}
	return path;
}

static u64 pair_key(u32 a, u32 b)
{
	return lockgap_key_of(min(a, b), max(a, b), 0, 0);
}

static void note_overlap(const struct lg_context *context, u32 path, const struct lg_context *other)
{
	u32 other_path;

	if (other == context || other == &lg_nowhere || !READ_ONCE(other->hot.depth))
		return;
	other_path = path_of_other(other);
	if (other_path)
		lg_record(LOCKGAP_RECORD_OVERLAP, pair_key(path, other_path));
}

static void search_cpu(const struct lg_context *context, u32 path, unsigned int cpu)
{
	unsigned int level;

	for (level = 0; level < LOCKGAP_LEVELS; level++)
		note_overlap(context, path, READ_ONCE(per_cpu(lg_cpu, cpu).levels[level]));
}

static unsigned int cpu_after(unsigned int cpu)
{
	cpu = cpumask_next(cpu, cpu_online_mask);
	return cpu < nr_cpu_ids ? cpu : cpumask_first(cpu_online_mask);
}

void lg_note_overlaps(struct lg_context *context)
{
	unsigned int cpu = raw_smp_processor_id(), cursor = context->next_task, i;
	u32 path = lg_current_path(context);
	struct lg_context *task = NULL;

	if (!path)
		return;
	context->next_cpu = cpu_after(context->next_cpu);
	if (context->next_cpu == cpu)
		context->next_cpu = cpu_after(cpu);
	search_cpu(context, path, cpu);
	search_cpu(context, path, context->next_cpu);
	for (i = 0; i < TASKS_PER_SEARCH && (task = lg_next_task_context(&cursor)); i++)
		note_overlap(context, path, task);
	context->next_task = task ? cursor : 0;
}

void lg_note_all_overlaps(struct lg_context *context)
{
	u32 path = lg_current_path(context);
	struct lg_context *other;
	unsigned int cursor = 0;

	while (path && (other = lg_next_context(&cursor)))
		note_overlap(context, path, other);
}
