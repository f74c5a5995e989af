/* SPDX-License-Identifier: MIT OR GPL-2.0 */
/* Synchronisation objects: a vector clock for each key that is released and acquired. */
#ifndef LOCKGAP_SYNC_H
#define LOCKGAP_SYNC_H

#include <linux/sched.h>

#include "../tables/clock.h"

extern struct lg_timeline lg_timeline;
/* Keys that collide share a clock. */
extern struct lg_clock *lg_objects;
extern unsigned int lg_object_bits;
extern struct lg_clock lg_well_known[LOCKGAP_KEY_COUNT];

int lg_sync_init(void);
u32 lg_new_clock_id(void);
/* An ordering event was lost, so nothing that came before it can be judged. */
void lg_order_lost(void);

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

#endif
