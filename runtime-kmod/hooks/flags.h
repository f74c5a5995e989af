/* SPDX-License-Identifier: MIT OR GPL-2.0 */
/*
 * Two critical sections of one lock could have run the other way round, unless
 * one writes a flag that the other acts on. Then the hand-over does order them,
 * and with them what the flag stands for: "the stream is stopped, so leave it".
 *
 * A field that serves as a flag is a bit that the driver sets in its context. A
 * list node that serves as one is known by its address, and needs a hook. So do a
 * pointer that one section stores and the other loads, and a count that one lowers
 * and the other finds at zero.
 */
#ifndef LOCKGAP_FLAGS_H
#define LOCKGAP_FLAGS_H

#include "context.h"

void lg_flags_acquire(struct lg_context *context);
/* For a lock of the driver's own that has just been taken, or is about to be let go. */
void lg_flags_open(struct lg_context *context, struct lg_held *held);
void lg_flags_close(struct lg_context *context, const struct lg_held *held);
/* One of the events from LOCKGAP_READ_FLAG to LOCKGAP_FETCH. */
void lg_flags_event(struct lg_context *context, enum lockgap_event event, unsigned long node);

/*
 * A flag's clock changes only when its lock is let go. So its holder can put off
 * acquiring it until the result matters: before an access is checked, or a release.
 */
static __always_inline void lg_flags_catch_up(struct lg_context *context)
{
	if (context->hot.own_locks)
		lg_flags_acquire(context);
}

#endif
