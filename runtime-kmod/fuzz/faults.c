// SPDX-License-Identifier: MIT OR GPL-2.0
#include <linux/export.h>
#include <linux/gfp.h>
#include <linux/hash.h>
#include <linux/sched.h>
#include <linux/stacktrace.h>

#include "faults.h"
#include "sightings.h"

/* A calling context is this many frames. Walking the stack is slow, so a busy point is spared. */
#define CONTEXT_FRAMES 5
#define SURVEYED_CALLS 48

static struct {
	struct lockgap_fault fault;
	atomic_t calls;
} armed[LOCKGAP_MAX_FAULTS];

void lg_faults_arm(const struct lockgap_fault faults[LOCKGAP_MAX_FAULTS])
{
	unsigned int i;

	for (i = 0; i < LOCKGAP_MAX_FAULTS; i++) {
		atomic_set(&armed[i].calls, 0);
		WRITE_ONCE(armed[i].fault.after, faults[i].after);
		WRITE_ONCE(armed[i].fault.point, faults[i].point);
	}
}

static __always_inline u64 calling_context(void)
{
	u64 hash = _RET_IP_;
#ifdef CONFIG_STACKTRACE
	unsigned long frames[CONTEXT_FRAMES];
	unsigned int count = stack_trace_save(frames, CONTEXT_FRAMES, 1);

	while (count--)
		hash = hash * GOLDEN_RATIO_64 + frames[count];
#endif
	return hash;
}

u32 __lockgap_fault(u32 point, u32 flags, unsigned long timeout)
{
	unsigned int i, before;
	u64 after, context;

	if (flags & (__force u32)__GFP_NOFAIL || timeout == MAX_SCHEDULE_TIMEOUT)
		return false;
	if (READ_ONCE(__lockgap_surveying)) {
		before = lg_count_call(point);
		if (before < SURVEYED_CALLS) {
			context = calling_context();
			lg_sight((struct lockgap_sighting){ LOCKGAP_SAW_FAULT_POINT, point, context, before },
				 context + point);
		}
	}
	for (i = 0; i < LOCKGAP_MAX_FAULTS; i++) {
		if (READ_ONCE(armed[i].fault.point) != point)
			continue;
		/* Never twice in a row, or a driver that tries again would spin. */
		after = READ_ONCE(armed[i].fault.after);
		if ((u32)atomic_fetch_inc(&armed[i].calls) % (after + 2) != after)
			continue;
		lg_sight((struct lockgap_sighting){ LOCKGAP_SAW_FAULT, point }, point);
		return true;
	}
	return false;
}
EXPORT_SYMBOL(__lockgap_fault);
