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

/* These two take no enum lockgap_key. */
static __always_inline void lg_release_key(struct lg_context *context, unsigned long key)
{
	struct lg_note note = lg_note_of_release(context->memo, context->thread,
						 key * LG_HASH_FACTOR);

	context->epoch = 0;
	if (!lg_note_is_kept(note))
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

static __always_inline void lg_acquire_known(struct lg_context *context, enum lockgap_key key)
{
	struct lg_clock *thread = context->thread;

	if (unlikely(READ_ONCE(thread->acquired[key]) != READ_ONCE(lg_well_known[key]->version)))
		lg_acquire_well_known(thread, key);
}

#endif
