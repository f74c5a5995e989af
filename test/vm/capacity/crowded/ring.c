// SPDX-License-Identifier: MIT OR GPL-2.0
/* A hot site that skips its lock once in 1,000 times, and only for a moment. */
#include <linux/jiffies.h>
#include <linux/random.h>
#include <linux/spinlock.h>

#include "crowded.h"

#define BATCH 256

struct ring {
	spinlock_t lock, other_lock;
	long racy, safe;
};

static struct ring ring;
static unsigned long lapse_begins;

static void push(void *unused)
{
	bool is_lapsing = time_in_range(jiffies, lapse_begins, lapse_begins + HZ * 3 / 4);
	unsigned int i;

	for (i = 0; i < BATCH; i++) {
		bool locks = !is_lapsing || get_random_u32() % 1000;

		/* Keeps the compiler from making a second site for the rare case. */
		OPTIMIZER_HIDE_VAR(locks);
		if (locks)
			spin_lock(&ring.lock);
		ring.racy++;
		spin_lock(&ring.other_lock);
		ring.safe++;
		spin_unlock(&ring.other_lock);
		OPTIMIZER_HIDE_VAR(locks);
		if (locks)
			spin_unlock(&ring.lock);
	}
}

int start_ring(void)
{
	spin_lock_init(&ring.lock);
	spin_lock_init(&ring.other_lock);
	lapse_begins = jiffies + 4 * HZ;
	return keep_running(push, NULL, -1) ?: keep_running(push, NULL, -1);
}
