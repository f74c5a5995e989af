// SPDX-License-Identifier: MIT OR GPL-2.0
#include <linux/export.h>

#include "../common/counters.h"
#include "order.h"

/*
 * Something woke or started this context. If we did not see what, it may have
 * been anything, so everything so far has to count as ordered before it.
 */
static __always_inline void follow_post(struct lg_context *context, struct lg_clock *object,
					bool uses_it_up)
{
	if (unlikely(!READ_ONCE(object->posted)))
		lg_clock_after_all(&lg_timeline, context->thread);
	else if (uses_it_up)
		WRITE_ONCE(object->posted, false);
}

static void release_on_return(struct lg_context *context, unsigned long key)
{
	if (likely(context->deferred_count < LG_MAX_DEFERRED)) {
		context->deferred[context->deferred_count++] = key;
		return;
	}
	lg_count(LG_DROPPED_PATH_TOO_DEEP);
	context->lost_release = true;
}

static atomic_t *runners_of(struct lg_clock *thread)
{
	return (atomic_t *)&thread->runners;
}

void lg_leave_thread(struct lg_context *context, struct lg_clock *thread)
{
	atomic_dec(runners_of(context->thread));
	context->thread = thread;
	context->epoch = 0;
}

/* The callback from the core that the context is in. */
static const struct lg_frame *current_callback(const struct lg_context *context)
{
	const struct lg_frame *frame = &context->frames[min_t(u32, context->depth, LG_MAX_DEPTH)];

	while (--frame > context->frames && !(frame->flags & LG_FRAME_FROM_CORE))
		;
	return frame;
}

/*
 * The runs of one callback form a logical thread, whichever CPU or kworker they
 * run on. So do all the items of an ordered queue.
 */
static void run_as(struct lg_context *context, struct lg_clock *object, unsigned long key)
{
	unsigned long queue = READ_ONCE(object->queue);
	struct lg_clock *caller = current_callback(context)->thread;
	struct lg_clock *ordered = queue ? lg_objects_find(&lg_objects, queue) : NULL;

	if (ordered && READ_ONCE(ordered->ordered_queue) != queue)
		ordered = NULL;
	lg_flags_catch_up(context);
	/* A function that is two kinds of callback has two models. */
	if (context->thread != caller)
		lg_leave_thread(context, caller);
	if (caller != (ordered ?: object)) {
		context->thread = ordered ?: object;
		context->epoch = 0;
		atomic_inc(runners_of(context->thread));
	}
	if (ordered)
		lg_acquire(context, object);
	if (queue)
		release_on_return(context, ordered ? key : queue);
}

/* What is left of the callback knows its run so far, but the next run does not wait for it. */
static void end_run(struct lg_context *context, const struct lg_clock *object)
{
	struct lg_clock *caller = current_callback(context)->thread;

	if (context->thread != object || context->thread == caller)
		return;
	lg_flags_catch_up(context);
	lg_leave_thread(context, caller);
	lg_acquire(context, object);
}

static void post(struct lg_context *context, struct lg_clock *object)
{
	lg_release(context, object);
	if (!READ_ONCE(object->posted))
		WRITE_ONCE(object->posted, true);
	if (unlikely(context->next_queue && READ_ONCE(object->queue) != context->next_queue))
		WRITE_ONCE(object->queue, context->next_queue);
	context->next_queue = 0;
}

void lg_order_event(struct lg_context *context, enum lockgap_event event, unsigned long key)
{
	struct lg_clock *object;

	switch (event) {
	case LOCKGAP_POST:
		post(context, lg_object(key));
		break;
	case LOCKGAP_ORDERED_QUEUE:
		WRITE_ONCE(lg_object(key)->ordered_queue, key);
		break;
	case LOCKGAP_QUEUE_ON:
		context->next_queue = key;
		break;
	case LOCKGAP_WOKEN:
		object = lg_object(key);
		lg_acquire(context, object);
		follow_post(context, object, true);
		break;
	case LOCKGAP_RUN_POSTED:
	case LOCKGAP_RUN_SERIAL:
		object = lg_object(key);
		run_as(context, object, key);
		follow_post(context, object, event == LOCKGAP_RUN_POSTED);
		break;
	case LOCKGAP_END_RUN:
		end_run(context, lg_object_to_read(key));
		break;
	case LOCKGAP_RELEASE_ON_RETURN:
		release_on_return(context, key);
		break;
	case LOCKGAP_AFTER_ALL:
		lg_clock_after_all(&lg_timeline, context->thread);
		break;
	default:
		break;
	}
}

void __lockgap_release(struct lockgap_context *hot, unsigned long key)
{
	struct lg_context *context = lg_context_of(hot);

	if (key == LOCKGAP_KEY_FENCE)
		context->after_rmb = false;
	if (unlikely(context == &lg_nowhere))
		lg_order_lost();
	else if (likely(key))
		lg_release(context, lg_object(key));
}
EXPORT_SYMBOL(__lockgap_release);

void __lockgap_acquire(struct lockgap_context *hot, unsigned long key)
{
	struct lg_context *context = lg_context_of(hot);

	if (key == LOCKGAP_KEY_REPLY)
		key = context->serves_device ? LOCKGAP_KEY_DEVICE : LOCKGAP_KEY_NONE;
	if (unlikely(!key))
		return;
	if (key == LOCKGAP_KEY_FENCE)
		context->after_rmb = true;
	if (key == LOCKGAP_KEY_DEVICE)
		context->serves_device = true;
	lg_acquire(context, lg_object_to_read(key));
}
EXPORT_SYMBOL(__lockgap_acquire);
