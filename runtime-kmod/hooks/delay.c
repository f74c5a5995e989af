// SPDX-License-Identifier: MIT OR GPL-2.0
/*
 * Injected delays. A watchdog runs for microseconds every few seconds, so by chance
 * it overlaps nothing. When it is in a race candidate with a busy path, it stalls
 * until that path runs.
 */
#include <linux/jiffies.h>

#include "../common/arena.h"
#include "overlap.h"
#include "stall.h"

#define PERCENT_OF_TIME 8
#define MAX_FRUITLESS_RARE 40
#define MAX_FRUITLESS_BUSY 8
#define PAUSE (HZ / 4)

struct attempts {
	u32 last;	/* jiffies */
	u32 fruitless;
};

struct pair {
	u32 path, awaited_path;
};

/* By the hash of the waiting path. */
static struct attempts *attempts_by_path __read_mostly;
static unsigned int attempt_bits __read_mostly;

int lg_delay_init(void)
{
	attempts_by_path = lg_arena_array(LG_SHARE_STALLS, sizeof(struct attempts), 16,
					  &attempt_bits);
	return attempts_by_path ? 0 : -ENOMEM;
}

static bool has_overlapped(const void *data)
{
	const struct pair *pair = data;

	return lg_paths_overlapped(pair->path, pair->awaited_path);
}

void lg_delay(struct lg_context *context, bool is_rare, u32 path, u32 awaited_path)
{
	struct attempts *attempts = &attempts_by_path[lg_hash(path, attempt_bits)];
	struct pair pair = { path, awaited_path };
	u32 fruitless = READ_ONCE(attempts->fruitless);

	if (fruitless >= (is_rare ? MAX_FRUITLESS_RARE : MAX_FRUITLESS_BUSY) ||
	    (fruitless && (u32)jiffies - READ_ONCE(attempts->last) < PAUSE) ||
	    !lg_stall_begin(context, is_rare, PERCENT_OF_TIME))
		return;

	lg_note_overlaps(context);
	lg_stall_until(has_overlapped, &pair);
	if (!has_overlapped(&pair)) {
		WRITE_ONCE(attempts->last, jiffies);
		WRITE_ONCE(attempts->fruitless, fruitless + 1);
	}
	lg_stall_end();
}
