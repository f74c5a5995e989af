/* SPDX-License-Identifier: MIT OR GPL-2.0 */
/* What orders two contexts: everything but merely handing over a driver's lock. */
#ifndef LOCKGAP_ORDER_H
#define LOCKGAP_ORDER_H

#include "flags.h"
#include "sync.h"

void lg_order_event(struct lg_context *context, enum lockgap_event event, unsigned long key);
/* Ends the run of a callback that had a logical thread of its own, and goes on as @thread. */
void lg_leave_thread(struct lg_context *context, struct lg_clock *thread);

static __always_inline void lg_release(struct lg_context *context, struct lg_clock *object)
{
	lg_flags_catch_up(context);
	context->epoch = 0;
	lg_clock_release(context->thread, object);
}

static __always_inline void lg_acquire(struct lg_context *context, const struct lg_clock *object)
{
	lg_clock_acquire(context->thread, object);
}

#endif
