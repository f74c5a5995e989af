/* SPDX-License-Identifier: MIT OR GPL-2.0 */
/* What orders two contexts: everything but merely handing over a driver's lock. */
#ifndef LOCKGAP_ORDER_H
#define LOCKGAP_ORDER_H

#include "flags.h"

extern struct lg_timeline lg_timeline;
/* Keys that collide share a clock, which adds ordering and so invents no race. */
extern struct lg_clock *lg_objects;
extern unsigned int lg_object_bits;
extern struct lg_clock lg_well_known[LOCKGAP_KEY_COUNT];

int lg_order_init(void);
u32 lg_new_clock_id(void);
/* An ordering event was lost, so nothing that came before it can be judged. */
void lg_order_lost(void);
void lg_order_event(struct lg_context *context, enum lockgap_event event, unsigned long key);

static __always_inline struct lg_clock *lg_object_at(unsigned long address)
{
	return &lg_objects[lg_hash(address, lg_object_bits)];
}

static __always_inline struct lg_clock *lg_object(unsigned long key)
{
	if (key >= LOCKGAP_KEY_COUNT)
		return lg_object_at(key);
	if (key == LOCKGAP_KEY_THIS_TASK)
		return lg_object_at((unsigned long)current);
	return &lg_well_known[key];
}

static __always_inline void lg_release(struct lg_context *context, struct lg_clock *object)
{
	lg_flags_catch_up(context);
	context->stamp = 0;
	lg_clock_give(context->strand, object);
}

static __always_inline void lg_acquire(struct lg_context *context, struct lg_clock *object)
{
	lg_clock_take(context->strand, object);
}

#endif
