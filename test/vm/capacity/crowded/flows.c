// SPDX-License-Identifier: MIT OR GPL-2.0
/* A constant race, spread over a million objects. */
#include <linux/random.h>
#include <linux/spinlock.h>
#include <linux/vmalloc.h>

#include "crowded.h"

#define FLOWS 1000000
#define BATCH 256

struct flow {
	spinlock_t lock;
	int racy, safe;
};

static struct flow *flows;

static void update_flows(void *unused)
{
	unsigned int i;

	for (i = 0; i < BATCH; i++) {
		struct flow *flow = &flows[get_random_u32() % FLOWS];

		spin_lock(&flow->lock);
		flow->racy++;
		flow->safe++;
		spin_unlock(&flow->lock);
	}
}

static void expire_flows(void *unused)
{
	unsigned int i;

	for (i = 0; i < BATCH; i++) {
		struct flow *flow = &flows[get_random_u32() % FLOWS];

		flow->racy--;
		spin_lock(&flow->lock);
		flow->safe--;
		spin_unlock(&flow->lock);
	}
}

int start_flows(void)
{
	unsigned int i;

	flows = vzalloc(FLOWS * sizeof(*flows));
	if (!flows)
		return -ENOMEM;
	for (i = 0; i < FLOWS; i++)
		spin_lock_init(&flows[i].lock);
	return keep_running(update_flows, NULL, -1) ?: keep_running(expire_flows, NULL, -1);
}

void free_flows(void)
{
	vfree(flows);
}
