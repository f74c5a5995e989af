/* SPDX-License-Identifier: MIT OR GPL-2.0 */
/* How long it is likely to take until a site runs again, and so how long a stall must be. */
#ifndef LOCKGAP_PACE_H
#define LOCKGAP_PACE_H

#include "../tables/base.h"

int lg_pace_init(u32 site_capacity);
/* For each checked access that has a budget of its own. */
void lg_pace_note(const struct lockgap_site *site);
/* Sampling has looked away from the site until now, which is no pause of the site's. */
void lg_pace_resume(const struct lockgap_site *site);
u64 lg_pace_interval_ns(const struct lockgap_site *site);

#endif
