/* SPDX-License-Identifier: MIT OR GPL-2.0 */
/* Releasing to a key and acquiring from it, for a context whose flags are up to date. */
#ifndef LOCKGAP_EXCHANGE_H
#define LOCKGAP_EXCHANGE_H

#include "context.h"

void lg_release_key_slow(struct lg_context *context, unsigned long key, struct lg_note note);
void lg_acquire_key_slow(struct lg_context *context, unsigned long key, struct lg_note note);

/* To change, or to run as. */
static __always_inline struct lg_clock *lg_object(struct lg_context *context, unsigned long key)
{
	return lg_objects_find(&lg_objects, key) ?: lg_new_object(key, lg_function_of(context));
}

/* These two keep no note of an enum lockgap_key, so such a key always takes the slow way. */
static __always_inline void lg_release_key(struct lg_context *context, unsigned long key)
{
	struct lg_note note = lg_note_of_release(context->memo, context->thread,
						 key * LG_HASH_FACTOR);

	if (lg_note_is_kept(note))
		context->epoch = 0;
	else
		lg_release_key_slow(context, key, note);
}

static __always_inline void lg_acquire_key(struct lg_context *context, unsigned long key)
{
	struct lg_note note = lg_note_of_acquire(context->memo, context->thread,
						 key * LG_HASH_FACTOR,
						 lg_key_version(&lg_objects, key));

	if (!lg_note_is_kept(note))
		lg_acquire_key_slow(context, key, note);
}

static __always_inline void lg_release_known(struct lg_context *context, enum lockgap_key key)
{
	struct lg_clock *thread = context->thread;

	context->epoch = 0;
	if (unlikely(READ_ONCE(thread->released[key]) != READ_ONCE(thread->version)))
		lg_release_well_known(thread, key);
}

static __always_inline bool lg_has_acquired(const struct lg_clock *thread, enum lockgap_key key)
{
	return likely(READ_ONCE(thread->acquired[key]) == READ_ONCE(lg_well_known[key]->version));
}

static __always_inline void lg_acquire_known(struct lg_context *context, enum lockgap_key key)
{
	if (!lg_has_acquired(context->thread, key))
		lg_acquire_well_known(context->thread, key);
}

/* For any key but LOCKGAP_KEY_NONE, LOCKGAP_KEY_RETURNED and LOCKGAP_KEY_THIS_TASK. */
static __always_inline void lg_acquire_special(struct lg_context *context, enum lockgap_key key)
{
	if (key == LOCKGAP_KEY_FENCE)
		context->after_rmb = true;
	if (key == LOCKGAP_KEY_DEVICE)
		context->serves_device = true;
	if (key != LOCKGAP_KEY_REPLY)
		lg_acquire_known(context, key);
	else if (context->serves_device)
		lg_acquire_known(context, LOCKGAP_KEY_DEVICE);
}

#endif
