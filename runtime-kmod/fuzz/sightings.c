// SPDX-License-Identifier: MIT OR GPL-2.0
#include <linux/atomic.h>
#include <linux/bitmap.h>
#include <linux/export.h>
#include <linux/hash.h>
#include <linux/string.h>
#include <linux/uaccess.h>

#include "sightings.h"

#define MAX_SIGHTINGS 32768
#define LIKENESS_BITS 18
#define PLACE_BITS 14

u8 __lockgap_edges[LOCKGAP_EDGES] __aligned(64);
EXPORT_SYMBOL(__lockgap_edges);

static struct lockgap_sighting sightings[MAX_SIGHTINGS];
static atomic_t count;
static DECLARE_BITMAP(likenesses, 1 << LIKENESS_BITS);
static u16 calls[1 << PLACE_BITS];

static void append(struct lockgap_sighting sighting)
{
	unsigned int index = atomic_fetch_add_unless(&count, 1, MAX_SIGHTINGS);

	if (index < MAX_SIGHTINGS)
		sightings[index] = sighting;
}

void lg_sight(struct lockgap_sighting sighting, u64 likeness)
{
	if (!test_and_set_bit(hash_64(likeness, LIKENESS_BITS), likenesses))
		append(sighting);
}

unsigned int lg_count_call(unsigned long place)
{
	u16 *counter = &calls[hash_long(place, PLACE_BITS)];
	u16 before = READ_ONCE(*counter);

	WRITE_ONCE(*counter, before + (before < U16_MAX));
	return before;
}

/* Nearly all bytes are clear, so they are tested 64 at a time. */
static void take_edges(void)
{
	const u64 *words = (const u64 *)__lockgap_edges;
	u32 first, edge;

	for (first = 0; first < LOCKGAP_EDGES; first += 64, words += 8) {
		if (!(words[0] | words[1] | words[2] | words[3] |
		      words[4] | words[5] | words[6] | words[7]))
			continue;
		for (edge = first; edge < first + 64; edge++) {
			if (!__lockgap_edges[edge])
				continue;
			__lockgap_edges[edge] = 0;
			append((struct lockgap_sighting){ LOCKGAP_SAW_EDGE, edge });
		}
	}
}

ssize_t lg_sightings_take(char __user *to, size_t size)
{
	if (atomic_read(&count)) {
		bitmap_zero(likenesses, 1 << LIKENESS_BITS);
		memset(calls, 0, sizeof(calls));
	}
	take_edges();
	size = min_t(size_t, size / sizeof(*sightings), atomic_xchg(&count, 0)) * sizeof(*sightings);
	return copy_to_user(to, sightings, min(size, sizeof(sightings))) ? -EFAULT : size;
}
