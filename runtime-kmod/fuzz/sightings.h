/* SPDX-License-Identifier: MIT OR GPL-2.0 */
/* What the driver has done since the search last asked. Past its room, the rest is not noted. */
#ifndef LOCKGAP_SIGHTINGS_H
#define LOCKGAP_SIGHTINGS_H

#include "abi.h"

/* From any context. One that is like an earlier one, by @likeness, is left out. */
void lg_sight(struct lockgap_sighting sighting, u64 likeness);
/* Counts a call from this place in the driver, and returns the count before it. */
unsigned int lg_count_call(unsigned long place);
/* Moves them to user space. Returns their bytes. */
ssize_t lg_sightings_take(char __user *to, size_t size);

#endif
