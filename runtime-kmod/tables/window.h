/* SPDX-License-Identifier: MIT OR GPL-2.0 */
/*
 * Sampling by address, for a site that walks over many objects. Two sites that each check
 * now and then would hardly ever meet among a million. So each checks the addresses whose
 * hash lies in a window, and all windows begin at the same place.
 *
 * A busier site has a narrower window, which then lies inside that of a slower one. A window
 * stays until its site has come back to an address in it, and then moves on by its own width.
 *
 * CPUs share a window without a lock. A lost update costs a check more or less.
 */
#ifndef LOCKGAP_WINDOW_H
#define LOCKGAP_WINDOW_H

#include "base.h"

/* Checks between two refills, once the width is right. */
#define LG_WINDOW_BUDGET 16
#define LG_WINDOW_MAX_LEVEL 22
/* From this level on, a window is too narrow to sweep all addresses in a usual run. */
#define LG_WINDOW_THIN_LEVEL 8

struct lg_window {
	u32 from;
	u32 anchor;	/* the hash nearest to @from so far, which narrowing keeps */
	u32 probe;	/* another, in case the anchor never comes again */
	u32 last;
	u32 swept;	/* the widths that it has moved by, in those of the highest level */
	u8 level;	/* it holds one hash in 2 to the power of this */
	u8 thinnest;	/* its highest level so far, or 0 if it has never been thin */
	u8 checks, addresses, repeats;
	u8 arrivals, returns;	/* since it was placed or widened, and to the probe */
	bool has_anchor;
	bool has_moved;	/* since the last refill */
	bool is_spent;
};

static inline u32 lg_address_hash(unsigned long address)
{
	return (u32)address * LOCKGAP_ADDRESS_FACTOR;
}

/* Its last hash is this far from its first. */
static inline u32 lg_window_span(const struct lg_window *window)
{
	return ~0U >> READ_ONCE(window->level);
}

static inline bool lg_window_has_swept_all(const struct lg_window *window)
{
	return READ_ONCE(window->swept) >> LG_WINDOW_MAX_LEVEL;
}

/* 0 if it has got round all addresses, or has always been wide enough to. */
static inline unsigned int lg_window_thinness(const struct lg_window *window)
{
	return lg_window_has_swept_all(window) ? 0 : READ_ONCE(window->thinnest);
}

void lg_window_place(struct lg_window *window, u32 from);
/* Whether to check this access. The window may move, narrow, or be spent. */
bool lg_window_takes(struct lg_window *window, u32 hash);
void lg_window_refill(struct lg_window *window);

#endif
