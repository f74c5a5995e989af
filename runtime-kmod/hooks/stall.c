// SPDX-License-Identifier: MIT OR GPL-2.0
#include <linux/irqflags.h>
#include <linux/module.h>
#include <linux/timekeeping.h>

#include "../common/counters.h"
#include "stall.h"

#define MAX_STALL_US 50000U
/* How many full stalls may be saved up. */
#define BURST 12

static unsigned int linger_us = 1000;
module_param(linger_us, uint, 0644);
MODULE_PARM_DESC(linger_us, "Longest stall at a racing access, in us (up to 50000; 0 for none)");

atomic_t lg_stalling __read_mostly;

/* A leaky bucket: the time at which all stalls so far are paid for. */
static atomic64_t paid_until;
static unsigned int percent_of_time = 1;

static u64 longest_stall_ns(void)
{
	return (u64)min(READ_ONCE(linger_us), MAX_STALL_US) * NSEC_PER_USEC;
}

bool lg_stall_begin(const struct lg_context *context, bool is_rare, unsigned int percent)
{
	u64 savings = longest_stall_ns() * BURST * 100 / percent;

	if (!savings || context->level == LOCKGAP_NMI || oops_in_progress)
		return false;
	/* One at a time: two stalled contexts would only wait for each other. */
	if (atomic_read(&lg_stalling))
		return false;
	/* A hot access gets other chances, so it leaves most of the bucket to rare ones. */
	if (atomic64_read(&paid_until) > ktime_get_mono_fast_ns() + savings / (is_rare ? 1 : 4))
		return false;
	if (atomic_cmpxchg(&lg_stalling, 0, 1))
		return false;
	percent_of_time = percent;
	return true;
}

void lg_stall_until(bool (*done)(const void *data), const void *data)
{
	u64 limit = longest_stall_ns() / (irqs_disabled() ? 4 : 1);
	u64 start = ktime_get_mono_fast_ns();
	/* The clock may stand still, as it does during suspend; no turn is faster than 10 ns. */
	u64 turns = limit / 10;
	u64 spent = 0;

	while (!done(data) && spent < limit && turns--) {
		cpu_relax();
		spent = ktime_get_mono_fast_ns() - start;
	}
	spent = min(spent, limit);
	atomic64_set(&paid_until,
		     max_t(u64, atomic64_read(&paid_until), start) + spent * 100 / percent_of_time);
	lg_count(LG_STALLS);
	lg_count_many(LG_STALLED_US, spent / NSEC_PER_USEC);
}

void lg_stall_end(void)
{
	atomic_set_release(&lg_stalling, 0);
}
