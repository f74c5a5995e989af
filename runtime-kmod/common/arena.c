// SPDX-License-Identifier: MIT OR GPL-2.0
#define pr_fmt(fmt) "lockgap: " fmt

#include <linux/log2.h>
#include <linux/module.h>
#include <linux/vmalloc.h>

#include "arena.h"

#define MIN_MEMORY_MB 2
#define MAX_MEMORY_MB 2048

static unsigned int memory_mb = 48;
module_param(memory_mb, uint, 0444);
MODULE_PARM_DESC(memory_mb, "Memory for all tables and queues, in MB (2 to 2048)");

static void *blocks[48];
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
		used += size;
	}
	return block;
}

void *lg_arena_array(enum lg_share share, size_t item_size, unsigned int max_bits,
		     unsigned int *bits)
{
	size_t items = ((size_t)memory_mb << 20) / 64 * share / item_size;

	*bits = min_t(unsigned int, ilog2(max_t(size_t, items, 2)), max_bits);
	return lg_arena_alloc(item_size << *bits);
}

size_t lg_arena_used(void)
{
	return used;
}
