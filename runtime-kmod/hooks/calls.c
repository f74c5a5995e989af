// SPDX-License-Identifier: MIT OR GPL-2.0
/* The hooks for entering and leaving functions, and for rarer events. */
#include <linux/export.h>
#include <linux/uaccess.h>

#include "../common/counters.h"
#include "locks.h"
#include "order.h"
#include "overlap.h"
#include "sampling.h"
#include "stall.h"
#include "texts.h"
#include "watch.h"

static struct lockgap_site no_call;

/* A path with a rarely used call in it is checked in full, hot as its sites may be. */
static noinline void watch_entry(struct lg_context *context, struct lg_frame *frame,
				 struct lockgap_site *edge)
{
	if (READ_ONCE(edge->budget)) {
		if (lg_site_is_cold(edge)) {
			if (!context->hot.budget)
				frame->flags |= LG_FRAME_SET_BUDGET;
			context->hot.budget = U8_MAX;
		}
		lg_spend_budget(edge);
	}
	lg_note_overlaps(context);
}

static noinline struct lockgap_context *enter_too_deep(struct lg_context *context)
{
	if (context != &lg_nowhere) {
		lg_count(LG_DROPPED_PATH_TOO_DEEP);
		context->depth++;
	}
	/* A callback's model is skipped, and with it what it releases. */
	lg_order_lost();
	return &context->hot;
}

static __always_inline struct lg_frame *push(struct lg_context *context,
					     struct lockgap_site *function)
{
	struct lg_frame *frame = &context->frames[context->depth];
	struct lockgap_site *call = context->depth ? context->hot.call : &no_call;

	WRITE_ONCE(context->changes, context->changes + 1);
	/* lg_note_overlaps() reads the frames from another CPU. */
	smp_wmb();
	frame->call = call;
	WRITE_ONCE(frame->call_id, call->id);
	WRITE_ONCE(frame->function_id, function->id);
	frame->path = 0;
	frame->flags = 0;
	/* The frame is whole before the depth includes it. */
	smp_store_release(&context->depth, context->depth + 1);
	context->hot.call = &no_call;
	return frame;
}

static __always_inline void maybe_watch(struct lg_context *context, struct lg_frame *frame,
					struct lockgap_site *edge)
{
	if (unlikely(READ_ONCE(edge->budget) | context->hot.budget | atomic_read(&lg_spinning)))
		watch_entry(context, frame, edge);
}

/* Only for functions that nothing but instrumented code can call. */
struct lockgap_context *__lockgap_enter(struct lockgap_site *function)
{
	struct lg_context *context = lg_current_context();
	struct lg_frame *frame;

	if (unlikely(context->depth >= LG_MAX_DEPTH))
		return enter_too_deep(context);
	frame = push(context, function);
	maybe_watch(context, frame, frame->call);
	return &context->hot;
}
EXPORT_SYMBOL(__lockgap_enter);

/* Another instrumented module is the core only when it calls through a pointer. */
static __always_inline bool is_own_call(const struct lockgap_callback *callback,
					const struct lg_frame *frame, unsigned long caller)
{
	return caller - callback->text < callback->text_size ||
	       (frame->call->flags & LOCKGAP_SITE_DIRECT && lg_texts_contain(caller));
}

/* The pass generates the models without a CFI type. */
static __nocfi void run_models(struct lg_context *context, const struct lockgap_callback *callback,
			       unsigned long a0, unsigned long a1, unsigned long a2,
			       unsigned long a3)
{
	unsigned int i;

	/* A model may be in another module, which waits for a grace period before it goes. */
	preempt_disable();
	context->model_depth = context->depth;
	context->has_other_model = READ_ONCE(callback->models[0]) && READ_ONCE(callback->models[1]);
	for (i = 0; i < LOCKGAP_MAX_MODELS; i++) {
		lockgap_model model = READ_ONCE(callback->models[i]);

		if (model)
			model(&context->hot, a0, a1, a2, a3);
	}
	context->model_depth = 0;
	preempt_enable();
}

struct lockgap_context *__lockgap_enter_callback(struct lockgap_callback *callback,
						 unsigned long caller, unsigned long a0,
						 unsigned long a1, unsigned long a2,
						 unsigned long a3)
{
	struct lg_context *context = lg_current_context();
	bool outermost = !context->depth;
	struct lg_frame *frame;

	if (unlikely(context->depth >= LG_MAX_DEPTH))
		return enter_too_deep(context);
	frame = push(context, callback->site);
	if (!outermost && is_own_call(callback, frame, caller)) {
		maybe_watch(context, frame, frame->call);
		return &context->hot;
	}

	lg_count(LG_CALLBACKS_RUN);
	frame->flags = LG_FRAME_FROM_CORE;
	frame->thread = context->thread;
	frame->deferred_count = context->deferred_count;
	frame->declared = context->declared;
	if (outermost) {
		context->after_rmb = false;
		context->serves_device = false;
		lg_watch_note_entry(callback->site);
	}

	run_models(context, callback, a0, a1, a2, a3);
	if (context->thread == &context->own)
		lg_acquire(context, &lg_well_known[LOCKGAP_KEY_PUBLISHED]);

	maybe_watch(context, frame, callback->site);
	return &context->hot;
}
EXPORT_SYMBOL(__lockgap_enter_callback);

static void unwind(struct lg_context *context, const struct lg_frame *frame)
{
	if (frame->flags & LG_FRAME_SET_BUDGET)
		context->hot.budget = 0;
	if (!(frame->flags & LG_FRAME_FROM_CORE))
		return;

	while (context->deferred_count > frame->deferred_count)
		lg_release(context, lg_object(context->deferred[--context->deferred_count]));
	if (context->held_count || context->locks_lost)
		lg_locks_leave_callback(context);
	if (unlikely(context->lost_release)) {
		context->lost_release = false;
		lg_order_lost();
	}
	context->declared = frame->declared;

	if (context->thread != frame->thread)
		lg_leave_thread(context, frame->thread);
	else if (context->depth == 1)
		lg_release(context, &lg_well_known[LOCKGAP_KEY_RETURNED]);
}

static noinline void exit_slowly(struct lg_context *context, u32 depth)
{
	if (depth < LG_MAX_DEPTH) {
		unwind(context, &context->frames[depth]);
	} else {
		lg_order_lost();
		if (context == &lg_nowhere)
			return;
	}
	WRITE_ONCE(context->depth, depth);
}

void __lockgap_exit(struct lockgap_context *hot)
{
	struct lg_context *context = lg_context_of(hot);
	u32 depth = context->depth - 1;

	if (likely(depth < LG_MAX_DEPTH)) {
		hot->call = context->frames[depth].call;
		if (!context->frames[depth].flags) {
			WRITE_ONCE(context->depth, depth);
			return;
		}
	}
	exit_slowly(context, depth);
}
EXPORT_SYMBOL(__lockgap_exit);

void __lockgap_event(struct lockgap_context *hot, unsigned long event, unsigned long key)
{
	struct lg_context *context = lg_context_of(hot);

	if (unlikely(context == &lg_nowhere)) {
		lg_order_lost();
		return;
	}
	if (unlikely(!key))
		return;

	switch (event) {
	case LOCKGAP_DECLARE_BEGIN:
		context->declared++;
		break;
	case LOCKGAP_DECLARE_END:
		context->declared -= !!context->declared;
		break;
	case LOCKGAP_READ_FLAG:
	case LOCKGAP_WRITE_FLAG:
	case LOCKGAP_PUBLISH:
	case LOCKGAP_FETCH:
		lg_flags_event(context, event, key);
		break;
	case LOCKGAP_FIND_FREE:
		__lockgap_acquire(hot, key);
		break;
	case LOCKGAP_INIT_LOCK:
		lg_lock_init(key);
		break;
	case LOCKGAP_UNLOCK_TOKEN:
		lg_unlock_token(context, key);
		break;
	case LOCKGAP_DOWNGRADE:
		lg_lock_downgrade(context, key);
		break;
	default:
		lg_order_event(context, event, key);
	}
}
EXPORT_SYMBOL(__lockgap_event);

unsigned long __lockgap_load(unsigned long address, unsigned long size)
{
	unsigned long value = 0;

	return size > sizeof(value) || copy_from_kernel_nofault(&value, (void *)address, size) ?
	       0 : value;
}
EXPORT_SYMBOL(__lockgap_load);
