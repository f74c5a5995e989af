// SPDX-License-Identifier: MIT OR GPL-2.0
#include <linux/export.h>

#include "../common/records.h"
#include "lost.h"
#include "order.h"

static __always_inline unsigned long resolve(unsigned long key)
{
	return key == LOCKGAP_KEY_THIS_TASK ? (unsigned long)current : key;
}

static __always_inline struct lg_clock *object_of(struct lg_context *context, unsigned long key)
{
	struct lg_clock *object = lg_objects_recall(&lg_objects, key);

	if (likely(object))
		return object;
	object = lg_object(context, resolve(key));
	lg_objects_note_found(&lg_objects, resolve(key), object);
	return object;
}

static noinline void release_with_care(struct lg_context *context, unsigned long key)
{
	lg_flags_acquire(context);
	lg_release_key(context, key);
}

static noinline void release_after_catching_up(struct lg_context *context, unsigned long key)
{
	if (lg_flags_catch_up_quickly(context))
		lg_release_key(context, key);
	else
		release_with_care(context, key);
}

void __lockgap_release(struct lockgap_context *hot, unsigned long key)
{
	if (lg_flags_are_current(lg_context_of(hot)))
		lg_release_key(lg_context_of(hot), key);
	else
		release_after_catching_up(lg_context_of(hot), key);
}
EXPORT_SYMBOL(__lockgap_release);

static noinline void release_under_lock(struct lg_context *context, enum lockgap_key key)
{
	lg_flags_acquire(context);
	lg_release_known(context, key);
}

static __always_inline void release_known(struct lg_context *context, enum lockgap_key key)
{
	if (lg_flags_are_current(context) || lg_flags_catch_up_quickly(context))
		lg_release_known(context, key);
	else
		release_under_lock(context, key);
}

void __lockgap_release_fence(struct lockgap_context *hot)
{
	lg_context_of(hot)->after_rmb = false;
	release_known(lg_context_of(hot), LOCKGAP_KEY_FENCE);
}
EXPORT_SYMBOL(__lockgap_release_fence);

void __lockgap_release_device(struct lockgap_context *hot)
{
	release_known(lg_context_of(hot), LOCKGAP_KEY_DEVICE);
}
EXPORT_SYMBOL(__lockgap_release_device);

void __lockgap_acquire_fence(struct lockgap_context *hot)
{
	lg_acquire_special(lg_context_of(hot), LOCKGAP_KEY_FENCE);
}
EXPORT_SYMBOL(__lockgap_acquire_fence);

void __lockgap_acquire_device(struct lockgap_context *hot)
{
	lg_acquire_special(lg_context_of(hot), LOCKGAP_KEY_DEVICE);
}
EXPORT_SYMBOL(__lockgap_acquire_device);

void __lockgap_acquire_reply(struct lockgap_context *hot)
{
	lg_acquire_special(lg_context_of(hot), LOCKGAP_KEY_REPLY);
}
EXPORT_SYMBOL(__lockgap_acquire_reply);

void __lockgap_acquire(struct lockgap_context *hot, unsigned long key)
{
	lg_acquire_key(lg_context_of(hot), key);
}
EXPORT_SYMBOL(__lockgap_acquire);

static noinline void defer_without_room(struct lg_context *context, unsigned long key)
{
	lg_owe(resolve(key));
	if (context == &lg_nowhere)
		return;
	lg_meet_limit(LG_DROPPED_PATH_TOO_DEEP, lg_function_of(context));
	context->owes = true;
}

void __lockgap_release_on_return(struct lockgap_context *hot, unsigned long key)
{
	struct lg_context *context = lg_context_of(hot);

	if (unlikely(context->deferred_count == LG_MAX_DEFERRED))
		defer_without_room(context, key);
	else
		context->deferred[context->deferred_count++] = key;
}
EXPORT_SYMBOL(__lockgap_release_on_return);

/*
 * Something woke or started this context. If we did not see what, it may have
 * been anything, so everything so far has to count as ordered before it.
 */
static void follow_post(struct lg_context *context, struct lg_clock *object, bool uses_it_up)
{
	if (unlikely(!READ_ONCE(object->posted)))
		lg_clock_after_all(&lg_timeline, context->thread);
	else if (uses_it_up)
		WRITE_ONCE(object->posted, false);
}

/* The callback from the core that the context is in. */
static __always_inline const struct lg_frame *current_callback(const struct lg_context *context)
{
	const struct lg_frame *frame = &context->frames[min_t(u32, context->hot.depth, LG_MAX_DEPTH)];

	while (--frame > context->frames && !(frame->flags & LG_FRAME_FROM_CORE))
		;
	return frame;
}

static __always_inline void enter_thread(struct lg_context *context, struct lg_clock *thread)
{
	context->thread = thread;
	context->epoch = 0;
	atomic_inc(lg_runners_of(thread));
}

/*
 * The runs of one callback form a logical thread, whichever CPU or kworker they
 * run on. So do all the items of an ordered queue.
 */
static noinline void run_as(struct lg_context *context, unsigned long key, bool uses_up_post)
{
	struct lg_clock *object = object_of(context, key);
	unsigned long queue = READ_ONCE(object->queue);
	struct lg_clock *caller = current_callback(context)->thread;
	struct lg_clock *ordered = queue ? lg_objects_find(&lg_objects, queue) : NULL;

	if (unlikely(context == &lg_nowhere)) {
		lg_owe(resolve(key));
		lg_owe(queue);
		return;
	}
	if (ordered && READ_ONCE(ordered->ordered_queue) != queue)
		ordered = NULL;
	lg_flags_catch_up(context);
	/* A function that is two kinds of callback has two models. */
	if (context->thread != caller)
		lg_leave_thread(context, caller);
	if (caller != (ordered ?: object))
		enter_thread(context, ordered ?: object);
	if (ordered)
		lg_clock_acquire(context->thread, object);
	if (queue)
		__lockgap_release_on_return(&context->hot, ordered ? key : queue);
	follow_post(context, object, uses_up_post);
}

/* Mostly a handler or a poll that the context begins with, and that has run before. */
void __lockgap_run_serial(struct lockgap_context *hot, unsigned long key)
{
	struct lg_context *context = lg_context_of(hot);
	struct lg_clock *object;

	if (unlikely(!key))
		return;
	object = lg_objects_recall(&lg_objects, key);
	if (likely(object && !hot->own_locks && context->thread == context->own &&
		   !READ_ONCE(object->queue) && READ_ONCE(object->posted)))
		enter_thread(context, object);
	else
		run_as(context, key, false);
}
EXPORT_SYMBOL(__lockgap_run_serial);

/* For a context that runs as @key. */
static __always_inline void return_to_caller(struct lg_context *context, struct lg_clock *caller,
					     unsigned long key)
{
	const struct lg_clock *object = context->thread;

	lg_leave_thread(context, caller);
	if (!lg_clock_has_acquired(caller, object))
		lg_acquire_key(context, key);
}

static noinline void end_nested_run(struct lg_context *context, unsigned long key)
{
	struct lg_clock *caller = current_callback(context)->thread;

	if (context->thread == caller)
		return;
	lg_flags_catch_up(context);
	return_to_caller(context, caller, key);
}

/* What is left of the callback knows its run so far, but the next run does not wait for it. */
void __lockgap_end_run(struct lockgap_context *hot, unsigned long key)
{
	struct lg_context *context = lg_context_of(hot);

	if (!key || READ_ONCE(context->thread->key) != key)
		return;
	if (likely(context->hot.depth == 1 && lg_flags_are_current(context)))
		return_to_caller(context, context->own, key);
	else
		end_nested_run(context, key);
}
EXPORT_SYMBOL(__lockgap_end_run);

static noinline void post(struct lg_context *context, unsigned long key)
{
	struct lg_clock *object = object_of(context, key);

	lg_flags_catch_up(context);
	context->epoch = 0;
	lg_release_to(context->thread, object);
	if (!READ_ONCE(object->posted))
		WRITE_ONCE(object->posted, true);
	if (context->next_queue && READ_ONCE(object->queue) != context->next_queue)
		WRITE_ONCE(object->queue, context->next_queue);
	context->next_queue = 0;
}

/* For a context whose flags are current. */
static __always_inline void post_again(struct lg_context *context, unsigned long key)
{
	struct lg_clock *object = lg_objects_recall(&lg_objects, key);

	if (unlikely(!object || context->next_queue || !READ_ONCE(object->posted))) {
		post(context, key);
		return;
	}
	if (lg_clock_has_released(context->thread, object))
		context->epoch = 0;
	else
		lg_release_key(context, key);
}

static noinline void post_after_catching_up(struct lg_context *context, unsigned long key)
{
	if (lg_flags_catch_up_quickly(context))
		post_again(context, key);
	else
		post(context, key);
}

void __lockgap_post(struct lockgap_context *hot, unsigned long key)
{
	if (unlikely(!key))
		return;
	if (lg_flags_are_current(lg_context_of(hot)))
		post_again(lg_context_of(hot), key);
	else
		post_after_catching_up(lg_context_of(hot), key);
}
EXPORT_SYMBOL(__lockgap_post);

void lg_order_event(struct lg_context *context, enum lockgap_event event, unsigned long key)
{
	struct lg_clock *object;

	switch (event) {
	case LOCKGAP_ORDERED_QUEUE:
		WRITE_ONCE(object_of(context, key)->ordered_queue, key);
		break;
	case LOCKGAP_QUEUE_ON:
		context->next_queue = key;
		break;
	case LOCKGAP_WOKEN:
		object = object_of(context, key);
		lg_clock_acquire(context->thread, object);
		follow_post(context, object, true);
		break;
	case LOCKGAP_RUN_POSTED:
		run_as(context, key, true);
		break;
	case LOCKGAP_AFTER_ALL:
		lg_clock_after_all(&lg_timeline, context->thread);
		break;
	default:
		break;
	}
}
