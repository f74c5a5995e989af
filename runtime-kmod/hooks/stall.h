/* SPDX-License-Identifier: MIT OR GPL-2.0 */
/*
 * Holding one side of a race still, so that the other can show itself. A stall sleeps
 * where that is safe, and spins elsewhere. Each is bounded, and so is their sum.
 */
#ifndef LOCKGAP_STALL_H
#define LOCKGAP_STALL_H

#include "context.h"

/* How much of the time that was saved up for stalls one may use: the most first. */
enum lg_urgency { LG_RARE_ACCESS, LG_BUSY_PAIR, LG_LONG_SHOT, LG_URGENCIES };

struct lg_stall {
	struct lg_context *context;
	enum lg_urgency urgency;
	bool sleeps;
	u64 spent;
};

/* Not 0 while a context spins in a stall. Meanwhile every call notes its overlaps. */
extern atomic_t lg_spinning;

/* The longest that the caller could stall now. */
u64 lg_stall_reach_ns(const struct lg_context *context);
/* The least urgency for which the caller could stall now, or -1. */
int lg_stall_allowance(const struct lg_context *context);
/* False if it has to give way to another. */
bool lg_stall_begin(struct lg_stall *stall, struct lg_context *context, enum lg_urgency urgency);
/* Waits until @done(@data), the time is up, or it has to give way. Then the stall has ended. */
void lg_stall_until(struct lg_stall *stall, u64 limit_ns, bool (*done)(void *data), void *data);
/* For a stall that was begun and is not wanted after all. */
void lg_stall_cancel(struct lg_stall *stall);

#endif
