/* SPDX-License-Identifier: MIT OR GPL-2.0 */
/* All of the runtime's memory: taken once at load, and divided by shares. */
#ifndef LOCKGAP_ARENA_H
#define LOCKGAP_ARENA_H

#include <linux/types.h>

/* In 64ths of the whole. They add up to 64. */
enum lg_share {
	LG_SHARE_SHADOW = 24,
	LG_SHARE_LIFETIMES = 4,
	LG_SHARE_SITES = 6,
	LG_SHARE_CLASSES = 3,
	LG_SHARE_OVERLAPS = 3,
	LG_SHARE_CANDIDATES = 2,
	LG_SHARE_PATHS = 1,
	LG_SHARE_LOCKSETS = 1,
	LG_SHARE_LOCK_LIVES = 1,
	LG_SHARE_CLOCKS = 7,
	LG_SHARE_TASKS = 7,
	LG_SHARE_QUEUES = 3,
	LG_SHARE_TRIALS = 1,
	LG_SHARE_OBSERVED = 1,
};

int lg_arena_init(void);
void lg_arena_exit(void);
/*
 * A zeroed array of as many items as fit in @share: 1 << *@bits of them, and at
 * most 1 << @max_bits. NULL if there is no memory.
 */
void *lg_arena_array(enum lg_share share, size_t item_size, unsigned int max_bits,
		     unsigned int *bits);
/* For what is small, or must grow with the number of CPUs. */
void *lg_arena_alloc(size_t size);
size_t lg_arena_used(void);

#endif
