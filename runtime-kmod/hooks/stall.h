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

/* Lengths double from 0 up to this, which is what the parameter linger_us allows. */
#define LG_LONGEST_STALL 3

struct lg_stall {
	struct lg_context *context;
	bool sleeps;
	u64 spent;
};

/* 1 while a context spins in a stall. Meanwhile every call notes its overlaps. */
extern atomic_t lg_spinning;

/* The least urgency for which the caller could stall now, or -1. */
int lg_stall_allowance(const struct lg_context *context);
/* False if another context spins, and this one cannot sleep. */
bool lg_stall_begin(struct lg_stall *stall, struct lg_context *context);
/* Waits until @done(@data), or until the time is up. Then the stall has ended. */
void lg_stall_until(struct lg_stall *stall, unsigned int length, bool (*done)(void *data),
		    void *data);
/* For a stall that was begun and is not wanted after all. */
void lg_stall_cancel(struct lg_stall *stall);

#endif
