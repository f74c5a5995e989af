// SPDX-License-Identifier: MIT OR GPL-2.0
#define pr_fmt(fmt) "lockgap: " fmt

#include <linux/log2.h>
#include <linux/mm.h>
#include <linux/module.h>
#include <linux/vmalloc.h>

#include "arena.h"

#define MIN_MEMORY_MB 2
#define MAX_MEMORY_MB 2048

static unsigned int memory_mb = 48;
module_param(memory_mb, uint, 0444);
MODULE_PARM_DESC(memory_mb, "Memory for all tables and queues, in MB (2 to 2048)");

static void *blocks[64];
static unsigned int block_count;
static size_t used;

int lg_arena_init(void)
{
	if (memory_mb >= MIN_MEMORY_MB && memory_mb <= MAX_MEMORY_MB)
		return 0;
	pr_err("memory_mb=%u is out of range; give %u to %u\n", memory_mb, MIN_MEMORY_MB,
	       MAX_MEMORY_MB);
	return -EINVAL;
}

void lg_arena_exit(void)
{
	while (block_count)
		vfree(blocks[--block_count]);
}

void *lg_arena_alloc(size_t size)
{
	void *block = block_count < ARRAY_SIZE(blocks) ? vzalloc(size) : NULL;

	if (block) {
		blocks[block_count++] = block;
		used += PAGE_ALIGN(size);
	}
	return block;
}

unsigned int lg_arena_bits(enum lg_share share, size_t item_size, unsigned int max_bits)
{
	size_t items = lg_arena_size() / 64 * share / item_size;

	return min_t(unsigned int, ilog2(max_t(size_t, items, 2)), max_bits);
}

void *lg_arena_array(enum lg_share share, size_t item_size, unsigned int max_bits,
		     unsigned int *bits)
{
	*bits = lg_arena_bits(share, item_size, max_bits);
	return lg_arena_alloc(item_size << *bits);
}

size_t lg_arena_size(void)
{
	return (size_t)memory_mb << 20;
}

size_t lg_arena_used(void)
{
	return used;
}

/* vmalloc() keeps a pointer for each page, and the last blocks may not fill their last pages. */
size_t lg_arena_left(void)
{
	size_t overhead = lg_arena_size() / PAGE_SIZE * sizeof(void *) + 8 * PAGE_SIZE;

	return lg_arena_size() - min(used + overhead, lg_arena_size());
}
