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

/*
 * The runs of one callback form a logical thread, whichever CPU or kworker they
 * run on. So do all the items of an ordered queue.
 */
static __always_inline void run_as(struct lg_context *context, struct lg_clock *object,
				   unsigned long key)
{
	unsigned long queue = READ_ONCE(object->queue);

	lg_flags_catch_up(context);
	context->thread = object;
	context->epoch = 0;
	if (!queue)
		return;
	if (READ_ONCE(lg_object(queue)->ordered_queue) == queue) {
		context->thread = lg_object(queue);
		lg_acquire(context, object);
		release_on_return(context, key);
	} else {
		release_on_return(context, queue);
	}
}

void lg_order_event(struct lg_context *context, enum lockgap_event event, unsigned long key)
{
	struct lg_clock *object = lg_object(key);

	switch (event) {
	case LOCKGAP_POST:
		lg_release(context, object);
		if (!READ_ONCE(object->posted))
			WRITE_ONCE(object->posted, true);
		if (unlikely(READ_ONCE(object->queue) != context->next_queue))
			WRITE_ONCE(object->queue, context->next_queue);
		context->next_queue = 0;
		break;
	case LOCKGAP_ORDERED_QUEUE:
		WRITE_ONCE(object->ordered_queue, key);
		break;
	case LOCKGAP_QUEUE_ON:
		context->next_queue = key;
		break;
	case LOCKGAP_WOKEN:
		lg_acquire(context, object);
		follow_post(context, object, true);
		break;
	case LOCKGAP_RUN_POSTED:
	case LOCKGAP_RUN_SERIAL:
		run_as(context, object, key);
		follow_post(context, object, event == LOCKGAP_RUN_POSTED);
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

	if (unlikely(!key))
		return;
	if (key == LOCKGAP_KEY_FENCE)
		context->after_rmb = true;
	lg_acquire(context, lg_object(key));
}
EXPORT_SYMBOL(__lockgap_acquire);
