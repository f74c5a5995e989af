/* SPDX-License-Identifier: MIT OR GPL-2.0 */
/* What orders two contexts: everything but merely handing over a driver's lock. */
#ifndef LOCKGAP_ORDER_H
#define LOCKGAP_ORDER_H

#include "flags.h"

/* For the events that have no hook of their own. */
void lg_order_event(struct lg_context *context, enum lockgap_event event, unsigned long key);

static __always_inline atomic_t *lg_runners_of(struct lg_clock *thread)
{
	return (atomic_t *)&thread->runners;
}

/* Ends the run of a callback that had a logical thread of its own, and goes on as @thread. */
static __always_inline void lg_leave_thread(struct lg_context *context, struct lg_clock *thread)
{
	struct lg_clock *left = context->thread;

	atomic_dec(lg_runners_of(left));
	context->thread = thread;
	context->epoch = 0;
	if (unlikely(left->spill_of))
		lg_objects_share_spill(&lg_objects, left);
}

#endif
