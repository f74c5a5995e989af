// SPDX-License-Identifier: MIT OR GPL-2.0
#include "window.h"

/* A site may stay on one object for a while. That is not coming back, and is checked seldom. */
#define REPEATS_PER_CHECK 64
#define NARROWING 2
/* So many returns to another address, and none to the anchor, mean that its object is gone. */
#define RETURNS_WITHOUT_ANCHOR 2

void lg_window_place(struct lg_window *window, u32 from)
{
	window->from = from;
	window->has_anchor = false;
	window->arrivals = 0;
}

static void widen(struct lg_window *window)
{
	unsigned int level = READ_ONCE(window->level);

	WRITE_ONCE(window->level, level - !!level);
	window->arrivals = 0;
}

static void move_on(struct lg_window *window)
{
	if (!lg_window_has_swept_all(window))
		window->swept += 1U << (LG_WINDOW_MAX_LEVEL - READ_ONCE(window->level));
	lg_window_place(window, window->from + lg_window_span(window) + 1);
	/* The next might be empty, and then every access would be hashed until the refill. */
	if (window->addresses <= LG_WINDOW_BUDGET / 4)
		widen(window);
	window->addresses = 0;
	window->has_moved = true;
}

/* Brent's way to find a cycle: the probe is chosen anew at each power of two. */
static bool has_lost_anchor(struct lg_window *window, u32 hash)
{
	unsigned int arrivals = window->arrivals++ % (2 * LG_WINDOW_BUDGET);

	if (arrivals && hash == window->probe)
		return ++window->returns >= RETURNS_WITHOUT_ANCHOR;
	if (!(arrivals & (arrivals - 1))) {
		window->probe = hash;
		window->returns = 0;
	}
	return false;
}

static void arrive_at(struct lg_window *window, u32 hash)
{
	window->last = hash;
	window->repeats = 0;
	window->addresses++;
	if ((window->has_anchor && hash == window->anchor) || has_lost_anchor(window, hash)) {
		move_on(window);
	} else if (!window->has_anchor || hash - window->from < window->anchor - window->from) {
		window->anchor = hash;
		window->has_anchor = true;
	}
}

static void restart_budget(struct lg_window *window)
{
	window->checks = 0;
	window->addresses = 0;
}

/* If it has not come back within its budget, the window holds too many addresses. */
static void end_budget(struct lg_window *window)
{
	unsigned int level = READ_ONCE(window->level) + NARROWING;

	if (window->has_moved || window->addresses <= 1 || level > LG_WINDOW_MAX_LEVEL) {
		window->is_spent = true;
		return;
	}
	WRITE_ONCE(window->level, level);
	if (level >= LG_WINDOW_THIN_LEVEL && level > window->thinnest)
		WRITE_ONCE(window->thinnest, level);
	restart_budget(window);
}

bool lg_window_takes(struct lg_window *window, u32 hash)
{
	if (window->is_spent || hash - window->from > lg_window_span(window))
		return false;
	if (hash != window->last)
		arrive_at(window, hash);
	else if (++window->repeats % REPEATS_PER_CHECK)
		return false;
	if (++window->checks >= LG_WINDOW_BUDGET)
		end_budget(window);
	return true;
}

void lg_window_refill(struct lg_window *window)
{
	if (window->checks < LG_WINDOW_BUDGET / 4)
		widen(window);
	restart_budget(window);
	/* After a pause, even the same address is a return to it. */
	window->last = 0;
	window->has_moved = false;
	window->is_spent = false;
}
