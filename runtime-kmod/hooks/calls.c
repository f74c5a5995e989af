// SPDX-License-Identifier: MIT OR GPL-2.0
/* The hooks for entering and leaving functions. */
#include <linux/export.h>

#include "../common/records.h"
#include "locks.h"
#include "lost.h"
#include "order.h"
#include "overlap.h"
#include "sampling.h"
#include "stall.h"
#include "texts.h"
#include "watch.h"

#define ARGUMENTS unsigned long a0, unsigned long a1, unsigned long a2, unsigned long a3

/* A path with a rarely used call in it is checked in full, hot as its sites may be. */
static noinline struct lockgap_context *watch_entry(struct lg_context *context,
						    struct lockgap_site *edge)
{
	u64 signature = lg_signature_of(context);

	if (READ_ONCE(edge->open) & signature && lg_sample_by_time(edge, signature) == LG_RARE) {
		if (!context->hot.budget)
			context->frames[context->hot.depth - 1].flags |= LG_FRAME_SET_BUDGET;
		lg_set_budget(context, U8_MAX);
	}
	lg_note_overlaps(context);
	return &context->hot;
}

static __always_inline struct lockgap_context *maybe_watch(struct lg_context *context,
							   struct lockgap_site *edge)
{
	if (unlikely(READ_ONCE(edge->open) & context->hot.signature || atomic_read(&lg_spinning)))
		return watch_entry(context, edge);
	return &context->hot;
}

static __always_inline struct lg_frame *push(struct lg_context *context, u32 depth,
					     const struct lockgap_site *function,
					     const struct lockgap_site *call, u16 flags)
{
	struct lg_frame *frame = &context->frames[depth];

	context->changes++;
	/* Other CPUs read the frames: see overlap.c. */
	smp_wmb();
	frame->call_id = call->id;
	frame->function_id = function->id;
	frame->path = 0;
	frame->flags = flags;
	frame->deferred_count = 0;
	frame->declared = 0;
	/* The frame is whole before the depth includes it. */
	smp_store_release(&context->hot.depth, depth + 1);
	return frame;
}

/* One call into the core may call back many times, so each callback restores where that was. */
static __always_inline struct lg_frame *push_callback(struct lg_context *context,
						      const struct lockgap_site *function, u16 flags)
{
	struct lockgap_site *call = context->hot.call;
	struct lg_frame *frame = push(context, context->hot.depth, function, call, flags);

	frame->call = call;
	return frame;
}

static noinline struct lockgap_context *enter_own(struct lg_context *context,
						  const struct lockgap_site *function)
{
	return maybe_watch(context, push_callback(context, function, 0)->call);
}

static __always_inline struct lockgap_context *enter(struct lg_context *context,
						     const struct lockgap_site *function,
						     struct lockgap_site *call)
{
	push(context, context->hot.depth, function, call, 0);
	return maybe_watch(context, call);
}

static void enter_without_frame(struct lg_context *context, const struct lockgap_site *function)
{
	if (context == &lg_nowhere) {
		lg_meet_limit(LG_DROPPED_TOO_MANY_TASKS, function->id);
		WRITE_ONCE(context->hot.depth, LG_BOTTOMLESS);
		return;
	}
	lg_meet_limit(LG_DROPPED_PATH_TOO_DEEP, function->id);
	context->hot.depth++;
}

static noinline struct lockgap_context *enter_with_care(const struct lockgap_site *function)
{
	struct lg_context *context = lg_current_context();

	if (!context->hot.depth)
		context->hot.call = &lg_no_call;
	if (context->hot.depth < LG_MAX_DEPTH)
		return enter(context, function, context->hot.call);
	enter_without_frame(context, function);
	return &context->hot;
}

struct lockgap_context *__lockgap_enter(struct lockgap_site *function)
{
	struct lg_context *context = lg_last_context();

	if (unlikely(!context || context->hot.depth - 1 >= LG_MAX_DEPTH - 1))
		return enter_with_care(function);
	return enter(context, function, context->hot.call);
}
EXPORT_SYMBOL(__lockgap_enter);

void __lockgap_left(struct lockgap_context *hot)
{
	struct lg_context *context = lg_context_of(hot);

	if (hot->depth < LG_MAX_DEPTH && context->frames[hot->depth].flags & LG_FRAME_SET_BUDGET)
		lg_set_budget(context, 0);
}
EXPORT_SYMBOL(__lockgap_left);

static __always_inline bool is_known_caller(const struct lockgap_callback *callback,
					    unsigned long caller)
{
	return caller - callback->text < callback->text_size || caller == READ_ONCE(callback->sibling);
}

/* Another instrumented module is the core only when it calls through a pointer. */
static __always_inline bool is_own_call(const struct lg_context *context,
					struct lockgap_callback *callback, unsigned long caller)
{
	if (!context->hot.depth)
		return false;
	if (is_known_caller(callback, caller))
		return true;
	if (!(context->hot.call->flags & LOCKGAP_SITE_DIRECT) || !lg_texts_contain(caller))
		return false;
	if (!READ_ONCE(callback->sibling))
		WRITE_ONCE(callback->sibling, caller);
	return true;
}

/* The pass generates the models without a CFI type. */
static noinline __nocfi struct lockgap_context *
run_models(ARGUMENTS, struct lg_context *context, const struct lockgap_callback *callback)
{
	unsigned int i;

	/* A model may be in another module, which waits for a grace period before it goes. */
	preempt_disable();
	context->has_other_model = READ_ONCE(callback->model_count) > 1;
	for (i = 0; i < LOCKGAP_MAX_MODELS; i++) {
		lockgap_model model = READ_ONCE(callback->models[i]);

		if (model)
			model(a0, a1, a2, a3, &context->hot);
	}
	context->has_other_model = false;
	preempt_enable();
	return &context->hot;
}

static __always_inline void push_outermost(struct lg_context *context,
					   struct lockgap_site *function)
{
	struct lg_frame *frame = context->frames;

	context->changes++;
	/* As in push(). */
	smp_wmb();
	frame->function_id = function->id;
	frame->path = 0;
	frame->flags = LG_FRAME_FROM_CORE;
	frame->deferred_count = 0;
	frame->declared = 0;
	/* As in push(). */
	smp_store_release(&context->hot.depth, 1);
	/* The last call may have been in a module that has gone since. */
	context->hot.call = &lg_no_call;
	context->of_this_entry = 0;
}

static __always_inline void push_nested(struct lg_context *context,
					const struct lockgap_site *function)
{
	struct lg_frame *frame = push_callback(context, function, LG_FRAME_FROM_CORE);

	frame->thread = context->thread;
	frame->deferred_count = context->deferred_count;
	frame->declared = context->declared;
}

static __always_inline __nocfi struct lockgap_context *
replay(struct lg_context *context, const struct lockgap_callback *callback, ARGUMENTS)
{
	lockgap_model model = READ_ONCE(callback->replay);

	lg_count(LG_CALLBACKS_RUN);
	if (likely(model))
		return model(a0, a1, a2, a3, &context->hot);
	if (READ_ONCE(callback->model_count))
		return run_models(a0, a1, a2, a3, context, callback);
	return &context->hot;
}

static noinline __nocfi struct lockgap_context *
replay_with_care(ARGUMENTS, const struct lockgap_callback *callback, struct lg_context *context)
{
	if (context->hot.depth == 1)
		lg_watch_note_entry(callback->site);
	if (context->thread == context->own)
		lg_acquire_known(context, LOCKGAP_KEY_PUBLISHED);
	maybe_watch(context, callback->site);
	return replay(context, callback, a0, a1, a2, a3);
}

/* For a callback that has its frame. Mostly nothing but its model is left to do. */
static __always_inline __nocfi struct lockgap_context *
start_callback(struct lg_context *context, const struct lockgap_callback *callback, ARGUMENTS,
	       bool runs_as_itself)
{
	if (unlikely(READ_ONCE(callback->site->open) & context->hot.signature ||
		     READ_ONCE(lg_watches_in_use) ||
		     (runs_as_itself && !lg_has_acquired(context->thread, LOCKGAP_KEY_PUBLISHED))))
		return replay_with_care(a0, a1, a2, a3, callback, context);
	return replay(context, callback, a0, a1, a2, a3);
}

static noinline __nocfi struct lockgap_context *
enter_callback_with_care(ARGUMENTS, struct lockgap_callback *callback, unsigned long caller)
{
	struct lg_context *context = lg_current_context();
	bool is_own = context != &lg_nowhere && is_own_call(context, callback, caller);

	if (likely(context->hot.depth < LG_MAX_DEPTH)) {
		if (is_own)
			return enter_own(context, callback->site);
		if (context->hot.depth)
			push_nested(context, callback->site);
		else
			push_outermost(context, callback->site);
		return start_callback(context, callback, a0, a1, a2, a3,
				      context->thread == context->own);
	}

	enter_without_frame(context, callback->site);
	if (!is_own) {
		/* What its model acquires goes to another clock, so it may have been anything. */
		run_models(a0, a1, a2, a3, &lg_nowhere, callback);
		lg_clock_after_all(&lg_timeline, context->thread);
		context->owes = true;
	}
	return &context->hot;
}

__nocfi struct lockgap_context *
__lockgap_enter_callback(ARGUMENTS, struct lockgap_callback *callback, unsigned long caller)
{
	struct lg_context *context = lg_last_context();

	if (likely(context && !context->hot.depth)) {
		push_outermost(context, callback->site);
		return start_callback(context, callback, a0, a1, a2, a3, true);
	}
	if (context && context->hot.depth < LG_MAX_DEPTH && is_known_caller(callback, caller))
		return enter_own(context, callback->site);
	return enter_callback_with_care(a0, a1, a2, a3, callback, caller);
}
EXPORT_SYMBOL(__lockgap_enter_callback);

static __always_inline void return_to_core(struct lg_context *context, u32 depth,
					   struct lg_clock *thread, u8 declared)
{
	context->declared = declared;
	WRITE_ONCE(context->hot.depth, depth);
	if (context->thread != thread)
		lg_leave_thread(context, thread);
	else if (!depth)
		lg_release_known(context, LOCKGAP_KEY_RETURNED);
}

static __always_inline void release_deferred(struct lg_context *context, u32 kept)
{
	while (context->deferred_count > kept)
		__lockgap_release(&context->hot, context->deferred[--context->deferred_count]);
}

static noinline void unwind(struct lg_context *context, const struct lg_frame *frame, u32 depth)
{
	if (unlikely(frame->flags & LG_FRAME_SET_BUDGET))
		lg_set_budget(context, 0);
	if (!(frame->flags & LG_FRAME_FROM_CORE)) {
		WRITE_ONCE(context->hot.depth, depth);
		return;
	}
	release_deferred(context, frame->deferred_count);
	if (context->held_count || context->locks_lost)
		lg_locks_leave_callback(context);
	if (unlikely(context->owes)) {
		context->owes = depth != 0;
		lg_pay_debts();
	}
	lg_flags_catch_up(context);
	return_to_core(context, depth, frame->thread, frame->declared);
}

/* The same for an outermost callback that has left only what its model began. */
static noinline void end_model(struct lg_context *context)
{
	lg_locks_forget_all(context);
	release_deferred(context, 0);
	return_to_core(context, 0, context->own, 0);
}

static noinline void exit_without_frame(struct lg_context *context)
{
	context->hot.call = &lg_no_call;
	if (context->owes)
		lg_pay_debts();
	if (context != &lg_nowhere)
		WRITE_ONCE(context->hot.depth, context->hot.depth - 1);
}

void __lockgap_exit(struct lockgap_context *hot)
{
	struct lg_context *context = lg_context_of(hot);
	u32 depth = context->hot.depth - 1;
	const struct lg_frame *frame;

	if (likely(!depth && !hot->budget)) {
		if (likely(!context->loose_ends)) {
			return_to_core(context, 0, context->own, 0);
			return;
		}
		if (likely(!context->owes && lg_locks_are_all_the_cores(context))) {
			end_model(context);
			return;
		}
	}
	if (unlikely(depth >= LG_MAX_DEPTH)) {
		exit_without_frame(context);
		return;
	}
	frame = &context->frames[depth];
	hot->call = frame->call;
	if (!frame->flags)
		WRITE_ONCE(hot->depth, depth);
	else
		unwind(context, frame, depth);
}
EXPORT_SYMBOL(__lockgap_exit);
