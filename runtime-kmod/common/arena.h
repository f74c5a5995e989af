/* SPDX-License-Identifier: MIT OR GPL-2.0 */
/* All of the runtime's memory: taken once at load, and divided by shares. */
#ifndef LOCKGAP_ARENA_H
#define LOCKGAP_ARENA_H

#include <linux/types.h>

/*
 * In 64ths of the whole. A table's size is a power of two, so it leaves some of its share.
 * The clocks of synchronisation objects come last, and get all that is left.
 */
enum lg_share {
	LG_SHARE_SHADOW = 23,
	LG_SHARE_LIFETIMES = 4,
	LG_SHARE_SITES = 3,
	LG_SHARE_SAMPLERS = 3,
	LG_SHARE_CLASSES = 3,
	LG_SHARE_OVERLAPS = 3,
	LG_SHARE_CANDIDATES = 2,
	LG_SHARE_PATHS = 1,
	LG_SHARE_LOCKSETS = 1,
	LG_SHARE_LOCK_LIVES = 1,
	LG_SHARE_TASKS = 8,
	LG_SHARE_QUEUES = 3,
	LG_SHARE_MEMOS = 2,
	LG_SHARE_TRIALS = 1,
	LG_SHARE_OBSERVED = 1,
};

int lg_arena_init(void);
void lg_arena_exit(void);
/* The binary logarithm of how many items fit in @share, and at most @max_bits. */
unsigned int lg_arena_bits(enum lg_share share, size_t item_size, unsigned int max_bits);
/* A zeroed array of that many, 1 << *@bits. NULL if there is no memory. */
void *lg_arena_array(enum lg_share share, size_t item_size, unsigned int max_bits,
		     unsigned int *bits);
/* For what is small, or must grow with the number of CPUs. */
void *lg_arena_alloc(size_t size);
size_t lg_arena_size(void);
size_t lg_arena_used(void);
size_t lg_arena_left(void);

#endif
