/* SPDX-License-Identifier: MIT OR GPL-2.0 */
/* The locks that a context holds. */
#ifndef LOCKGAP_LOCKS_H
#define LOCKGAP_LOCKS_H

#include "context.h"

int lg_locks_init(void);

extern struct lg_long_locksets lg_long_locksets;

/* Makes the context's lockset, instances and observed current. False if that was dropped. */
bool lg_locks_describe(struct lg_context *context);
/* Lets go of the core's locks for the callback that is returning. */
void lg_locks_leave_callback(struct lg_context *context);
void lg_unlock_token(struct lg_context *context, unsigned long token);
void lg_lock_downgrade(struct lg_context *context, unsigned long lock);
void lg_lock_init(const struct lg_context *context, unsigned long lock);

/* In an outermost callback, whose model has taken the core's locks one after the other. */
static __always_inline bool lg_locks_are_all_the_cores(const struct lg_context *context)
{
	return !context->locks_lost &&
	       (!context->held_count ||
		(context->held[0].core_depth && context->held[context->held_count - 1].core_depth));
}

/* Only if they are all the core's, and there is no budget. */
static __always_inline void lg_locks_forget_all(struct lg_context *context)
{
	context->hot.signature = LOCKGAP_NO_LOCKS;
	context->lockset_known = false;
	context->held_count = 0;
}

#endif
