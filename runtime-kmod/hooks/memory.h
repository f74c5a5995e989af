/* SPDX-License-Identifier: MIT OR GPL-2.0 */
/* What is known of memory: the shadow, and the lifetimes that say when it is out of date. */
#ifndef LOCKGAP_MEMORY_H
#define LOCKGAP_MEMORY_H

#include "../common/counters.h"
#include "../tables/lifetime.h"
#include "../tables/shadow.h"

extern struct lg_lifetimes lg_lifetimes;
extern struct lg_shadow lg_shadow;

int lg_memory_init(void);
/* Marks @address as touched. True if nothing had touched it since it was last freed. */
bool lg_mark_if_new(unsigned long address);

/*
 * Marks @granule as touched, and drops its history if that is of an object that
 * has been freed since. False if the shadow is busy; else close the history.
 */
static inline bool lg_open_history(unsigned long granule, struct lg_history *history,
				   enum lg_age *age)
{
	if (!lg_shadow_open(&lg_shadow, granule, history)) {
		lg_count(LG_SHADOW_BUSY);
		return false;
	}
	*age = lg_lifetime_touch(&lg_lifetimes, granule);
	if (*age != LG_TOUCHED)
		*history->count = 0;
	return true;
}

#endif
