/* SPDX-License-Identifier: MIT OR GPL-2.0 */
/* Synchronisation objects: a vector clock for each key that is released and acquired. */
#ifndef LOCKGAP_SYNC_H
#define LOCKGAP_SYNC_H

#include <linux/sched.h>

#include "../tables/objects.h"

extern struct lg_timeline lg_timeline;
extern struct lg_objects lg_objects;
extern struct lg_clock lg_well_known[LOCKGAP_KEY_COUNT];

int lg_sync_init(void);
u32 lg_new_clock_id(void);
/* An ordering event was lost, so nothing that came before it can be judged. */
void lg_order_lost(void);
struct lg_clock *lg_new_object(unsigned long key);

static __always_inline unsigned long lg_resolve_key(unsigned long key)
{
	return key == LOCKGAP_KEY_THIS_TASK ? (unsigned long)current : key;
}

/* To release to, or to change. */
static __always_inline struct lg_clock *lg_object(unsigned long key)
{
	key = lg_resolve_key(key);
	if (key < LOCKGAP_KEY_COUNT)
		return &lg_well_known[key];
	return lg_objects_find(&lg_objects, key) ?: lg_new_object(key);
}

/* To acquire, which gives the key no clock of its own. */
static __always_inline const struct lg_clock *lg_object_to_read(unsigned long key)
{
	key = lg_resolve_key(key);
	return key < LOCKGAP_KEY_COUNT ? &lg_well_known[key] : lg_objects_read(&lg_objects, key);
}

#endif
