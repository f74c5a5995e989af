/* SPDX-License-Identifier: MIT OR GPL-2.0 */
/* What is known of memory: the shadow, and the lifetimes that say when it is out of date. */
#ifndef LOCKGAP_MEMORY_H
#define LOCKGAP_MEMORY_H

#include "../tables/lifetime.h"
#include "../tables/shadow.h"

extern struct lg_lifetimes lg_lifetimes;
extern struct lg_shadow lg_shadow;

int lg_memory_init(void);
/*
 * Marks @granule as touched, and drops its history if that is of an earlier object. False
 * if the shadow is busy; else close the history. @function_id is named if a limit is met.
 */
bool lg_open_history(unsigned long granule, struct lg_history *history, enum lg_age *age,
		     u32 function_id);
/* Marks @address as touched. True if nothing had touched it in its object's life. */
bool lg_mark_if_new(unsigned long address, u32 function_id);

#endif
