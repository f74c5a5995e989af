/* SPDX-License-Identifier: MIT OR GPL-2.0 */
/*
 * A site is checked while it has budget. One that spends its budget quickly backs
 * off for longer and longer before it gets more; a rare one never has to wait.
 * Locks, ordering and lifetimes are not sampled.
 */
#ifndef LOCKGAP_SAMPLING_H
#define LOCKGAP_SAMPLING_H

#include "../tables/base.h"

int lg_sampling_init(void);
/* How many sites there is room for; ids start at 1. */
u32 lg_site_capacity(void);
void lg_site_add(struct lockgap_site *site, u32 id);
/* Sleeps until no hook of another module can still see them. */
void lg_sites_remove(u32 first, u32 count);
/* NULL once its module is gone. Only with preemption off, or under rcu_read_lock(). */
struct lockgap_site *lg_site(u32 id);

void lg_spend_budget(struct lockgap_site *site);
/* Makes sure that the access at @site is checked the next @times that it runs. */
void lg_arm(struct lockgap_site *site, u8 times);
/* From pinning on, every access at @site is checked. Callers that share a site pin it anew. */
void lg_pin(struct lockgap_site *site);
void lg_unpin(struct lockgap_site *site);
/* From the log's writer, every LG_TICK_MS. */
void lg_sampling_tick(void);

#define LG_TICK_MS 20

static inline bool lg_site_is_cold(const struct lockgap_site *site)
{
	return !READ_ONCE(site->backoff);
}

#endif
