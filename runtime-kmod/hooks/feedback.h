/* SPDX-License-Identifier: MIT OR GPL-2.0 */
/*
 * For `lockgap fuzz`: the access classes, and the pairs of them, since it last asked. The log has
 * each only once, and so cannot tell which input shows one again.
 */
#ifndef LOCKGAP_FEEDBACK_H
#define LOCKGAP_FEEDBACK_H

#include "../tables/base.h"

/* Set by the first lg_feedback_take(). */
extern bool lg_gives_feedback;

/* An access of this class, by the thread in this clock slot. */
void lg_feedback_note_thread(u32 class_id, u32 slot);
/* Whether there has been such an access since the last lg_feedback_take(). */
bool lg_feedback_has_thread(u32 class_id, u32 slot);
void lg_feedback_note(enum lockgap_feedback kind, u32 a, u32 b, u32 c);
/* Moves the keys to user space. Returns their bytes. For one reader at a time. */
ssize_t lg_feedback_take(char __user *to, size_t size);
void lg_feedback_exit(void);

#endif
