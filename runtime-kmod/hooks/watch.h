/* SPDX-License-Identifier: MIT OR GPL-2.0 */
/*
 * Settles trials: stalls an access and watches its bytes, during the stall and for as
 * long again afterwards.
 *
 * A conflicting access during the stall is a witness. If two accesses race, the other is
 * as likely to come in either stretch. So one that keeps coming just afterwards is held
 * back by something, provided that the stall took neither its CPU nor its work.
 */
#ifndef LOCKGAP_WATCH_H
#define LOCKGAP_WATCH_H

#include "trials.h"

/* One bit for each watch that is in use. */
extern unsigned long lg_watches_in_use;
/* Counts the stalls. */
extern atomic_t lg_newest_stall;

/* For each checked access: looks at others' watches, and may stall. */
void lg_watch_access(struct lg_context *context, const struct lg_arrival *arrival,
		     const struct lg_shadow_entry *entry, struct lg_range bytes);
/* Ends the watches whose time is up. True if some are left. */
bool lg_watch_tick(void);

static __always_inline void lg_watch_note_entry(struct lockgap_site *callback)
{
	if (unlikely(READ_ONCE(lg_watches_in_use)))
		WRITE_ONCE(callback->entered, atomic_read(&lg_newest_stall));
}

#endif
