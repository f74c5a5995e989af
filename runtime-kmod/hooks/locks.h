/* SPDX-License-Identifier: MIT OR GPL-2.0 */
/* The locks that a context holds. */
#ifndef LOCKGAP_LOCKS_H
#define LOCKGAP_LOCKS_H

#include "context.h"

int lg_locks_init(void);

extern struct lg_long_locksets lg_long_locksets;

/* Makes the context's lockset, instances and observed current. False if that was dropped. */
bool lg_locks_describe(struct lg_context *context);
/* Lets go of the core's locks for the callback that is returning. */
void lg_locks_leave_callback(struct lg_context *context);
void lg_unlock_token(struct lg_context *context, unsigned long token);
void lg_lock_downgrade(struct lg_context *context, unsigned long lock);
void lg_lock_init(const struct lg_context *context, unsigned long lock);

#endif
