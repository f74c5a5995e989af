/* SPDX-License-Identifier: MIT OR GPL-2.0 */
/*
 * Which accesses are checked. Locks, ordering and lifetimes are not sampled.
 *
 * By time: a site is checked while it has budget. One that spends its budget quickly backs off
 * for longer and longer before it gets more; a rare one never has to wait. It backs off only for
 * the lock classes that it is hot with, so it is rare again under any others.
 *
 * By address: while a site that touches many addresses backs off, it still checks a window of
 * them. See window.h.
 */
#ifndef LOCKGAP_SAMPLING_H
#define LOCKGAP_SAMPLING_H

#include "sites.h"

enum lg_verdict { LG_BY_ADDRESS, LG_HOT, LG_RARE };

int lg_sampling_init(void);
/* For a call, or the first site of a run, that runs with this signature. */
enum lg_verdict lg_sample_by_time(struct lockgap_site *site, u64 signature);
/* For any access of a run that was left to its addresses: whether to check it. */
bool lg_sample_by_address(struct lockgap_site *site, unsigned long address);
void lg_note_many_addresses(struct lockgap_site *site);
/* If it is backing off, @site checks its next few accesses to @address all the same. */
void lg_arm(struct lockgap_site *site, unsigned long address);
/* From pinning on, every access at @site is checked. Callers that share a site pin it anew. */
void lg_pin(struct lockgap_site *site);
void lg_unpin(struct lockgap_site *site);
/* Whether it has not had to back off lately, under any locks. */
bool lg_site_is_cold(const struct lockgap_site *site);
/* Ends the pause of each site that is backing off. */
void lg_sampling_refill(void);
/* Returns how many ticks may pass until the next call. */
unsigned int lg_sampling_tick(void);

#endif
