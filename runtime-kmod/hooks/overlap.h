/* SPDX-License-Identifier: MIT OR GPL-2.0 */
/* Call paths, and the pairs of them that ran at the same time. */
#ifndef LOCKGAP_OVERLAP_H
#define LOCKGAP_OVERLAP_H

#include "context.h"

/* The id of the caller's own call path, or 0 if it was dropped. */
u32 lg_current_path(struct lg_context *context);
/* Pairs the caller's path with that of every other context that is in a driver now. */
void lg_note_all_overlaps(struct lg_context *context);
/* The same at a fixed cost: for this CPU, and for another CPU and a few tasks in turn. */
void lg_note_overlaps(struct lg_context *context);

#endif
