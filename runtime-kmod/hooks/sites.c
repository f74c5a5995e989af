// SPDX-License-Identifier: MIT OR GPL-2.0
#include <linux/rcupdate.h>

#include "../common/arena.h"
#include "sites.h"

/* From this variable to each site, or 0. All modules lie within 2 GB of each other. */
static s32 *distances __read_mostly;
static unsigned int site_bits __read_mostly;

int lg_sites_init(void)
{
	distances = lg_arena_array(LG_SHARE_SITES, sizeof(*distances), LOCKGAP_FIELD_BITS,
				   &site_bits);
	return distances ? 0 : -ENOMEM;
}

u32 lg_site_capacity(void)
{
	return 1U << site_bits;
}

void lg_site_add(struct lockgap_site *site, u32 id)
{
	site->id = id;
	site->gate = ~0ULL;
	site->open = ~0ULL;
	/* The site is set up before the ticker can find it. */
	smp_store_release(&distances[id], (long)site - (long)&distances);
}

void lg_sites_remove(u32 first, u32 count)
{
	while (count--)
		WRITE_ONCE(distances[first++], 0);
	synchronize_rcu();
}

struct lockgap_site *lg_site(u32 id)
{
	s32 distance = id < lg_site_capacity() ? READ_ONCE(distances[id]) : 0;

	return distance ? (struct lockgap_site *)((long)&distances + distance) : NULL;
}
