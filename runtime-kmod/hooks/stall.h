/* SPDX-License-Identifier: MIT OR GPL-2.0 */
/*
 * Holding one side of a race still, so that the other can show itself. A stall
 * spins, so it is safe in atomic context; each is bounded, and so is their sum.
 */
#ifndef LOCKGAP_STALL_H
#define LOCKGAP_STALL_H

#include "context.h"

/* 1 while a context is stalled. Meanwhile every call notes its overlaps. */
extern atomic_t lg_stalling;
extern bool lg_confirming;

/* False if stalls are off, or have used up their share of the time. */
bool lg_stall_begin(const struct lg_context *context, bool is_rare, unsigned int percent);
/* Spins until @done(@data) or until the time is up. */
void lg_stall_until(bool (*done)(const void *data), const void *data);
void lg_stall_end(void);

/* delay.c: waits for @awaited_path to run beside @path. */
int lg_delay_init(void);
void lg_delay(struct lg_context *context, bool is_rare, u32 path, u32 awaited_path);

/* confirm.c: waits for the other access of a planned pair to touch the same bytes. */
int lg_confirm_plan(u32 finding, u32 site, u32 other_site);
void lg_confirm(struct lg_context *context, struct lockgap_site *site,
		const struct lg_shadow_entry *entry, unsigned long address, unsigned long size);

#endif
