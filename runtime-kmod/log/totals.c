// SPDX-License-Identifier: MIT OR GPL-2.0
#include "../hooks/context.h"
#include "../hooks/memory.h"
#include "totals.h"

unsigned long lg_counter_total(enum lg_counter counter)
{
	unsigned long total = 0;
	int cpu;

	if (counter == LG_ACCESSES)
		return lg_accesses_in_contexts();
	if (counter == LG_EVICTED_PAGES)
		return lg_lifetime_evictions(&lg_lifetimes);
	for_each_possible_cpu(cpu)
		total += READ_ONCE(per_cpu(lg_counts, cpu)[counter]);
	return total;
}

unsigned long lg_dropped_total(void)
{
	unsigned long total = 0;
	int counter;

	for (counter = LG_DROPPED_QUEUE_FULL; counter < LG_COUNTERS; counter++)
		total += lg_counter_total(counter);
	return total;
}
