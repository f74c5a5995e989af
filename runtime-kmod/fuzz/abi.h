/* SPDX-License-Identifier: MIT OR GPL-2.0 */
/*
 * What the pass builds into a driver for `lockgap fuzz`, and what the search and
 * lockgap-fuzz.ko say to each other. One command builds all three, so this has no version.
 */
#ifndef LOCKGAP_FUZZ_ABI_H
#define LOCKGAP_FUZZ_ABI_H

#include <linux/types.h>

/* From the driver to the module. */

/* Each edge of the control flow sets one byte, chosen by a hash. */
#define LOCKGAP_EDGES (1U << 17)
extern __u8 __lockgap_edges[LOCKGAP_EDGES];

/* The next two are called only while this is set. @size is in bytes. */
extern __u8 __lockgap_surveying;
void __lockgap_compare(__u64 a, __u64 b, __u32 size);
void __lockgap_switch(__u64 value, const __u64 *cases, __u32 count, __u32 size);

/*
 * Whether the call at this fault point is to fail. @flags has every argument that may be a
 * gfp_t, and @timeout is how long the call would wait. Either may be 0.
 */
__u32 __lockgap_fault(__u32 point, __u32 flags, unsigned long timeout);

/* From the search to the module: what to do until the next write to its file. */

#define LOCKGAP_MAX_FAULTS 4

struct lockgap_fault {
	__u32 point;	/* 0 for none */
	/* It lets so many calls pass and fails the next. From then on it lets one more pass. */
	__u32 after;
};

struct lockgap_orders {
	__u32 survey;	/* whether to note comparisons and fault points too */
	struct lockgap_fault faults[LOCKGAP_MAX_FAULTS];
};

/* From the module to the search: one read of that file gives what happened since the last. */

enum lockgap_sighting_kind {
	LOCKGAP_SAW_EDGE,	/* a: its byte */
	LOCKGAP_SAW_COMPARISON,	/* a: the size, b and c: the operands, which differed */
	/* a: the point, b: a hash of the stack, c: the calls at that point before this one */
	LOCKGAP_SAW_FAULT_POINT,
	LOCKGAP_SAW_FAULT,	/* a: the point, where a call was made to fail */
};

struct lockgap_sighting {
	__u32 kind;
	__u32 a;
	__u64 b, c;
};

#endif
