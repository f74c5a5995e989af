/* SPDX-License-Identifier: MIT OR GPL-2.0 */
/* The sites of the modules that are loaded, by their ids. */
#ifndef LOCKGAP_SITES_H
#define LOCKGAP_SITES_H

#include "../tables/base.h"

int lg_sites_init(void);
/* How many sites there is room for; ids start at 1. */
u32 lg_site_capacity(void);
void lg_site_add(struct lockgap_site *site, u32 id);
/* Sleeps until no hook of another module can still see them. */
void lg_sites_remove(u32 first, u32 count);
/* NULL once its module is gone. Only with preemption off, or under rcu_read_lock(). */
struct lockgap_site *lg_site(u32 id);

#endif
