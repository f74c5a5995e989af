/* SPDX-License-Identifier: MIT OR GPL-2.0 */
/* How long it is likely to take until a site runs again, and so how long a stall must be. */
#ifndef LOCKGAP_PACE_H
#define LOCKGAP_PACE_H

#include "../tables/base.h"

int lg_pace_init(void);
/* For each checked access. */
void lg_pace_note(const struct lockgap_site *site);
/* 0 for a site that is busy now. */
u64 lg_pace_interval_ns(const struct lockgap_site *site);

#endif
