/* SPDX-License-Identifier: MIT OR GPL-2.0 */
/*
 * Two critical sections of one lock could have run the other way round, unless
 * one writes a flag that the other acts on. Then the hand-over does order them,
 * and with them what the flag stands for: "the stream is stopped, so leave it".
 *
 * A field that serves as a flag is a bit that the driver sets in its context. A
 * list node that serves as one is known by its address, and needs a hook.
 */
#ifndef LOCKGAP_FLAGS_H
#define LOCKGAP_FLAGS_H

#include "context.h"

void lg_flags_acquire(struct lg_context *context);
/* For a lock of the driver's own that is about to be let go. */
void lg_flags_release(struct lg_context *context, struct lg_held *held);
void lg_flags_touch_node(struct lg_context *context, unsigned long node, bool writes);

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
