/* SPDX-License-Identifier: MIT OR GPL-2.0 */
/*
 * The pairs of accesses that stalls are to settle. A trial has two sides: on each, one
 * access is held still and the other is awaited. watch.c does the holding.
 */
#ifndef LOCKGAP_TRIALS_H
#define LOCKGAP_TRIALS_H

#include "stall.h"

#define LG_MAX_AWAITED 12

enum lg_trial_kind {
	/* Two classes that nothing is known to order: to be witnessed or refuted. */
	LG_CANDIDATE,
	/* Two sites that a plan names: stalled even before they have met. */
	LG_PLANNED,
	/* Two sites that met with no lock in common, and were ordered, perhaps by chance. */
	LG_ORDERED,
	LG_WITNESSED,	/* no trial, but the mark on two sites that need none */
};

struct lg_side {
	u32 awaited_class;	/* for a candidate; else 0 */
	u32 awaited_site;
	u32 awaited_entry;	/* the function through which the core reaches that class */
	u32 not_before;		/* jiffies */
	u32 lag_us;		/* how long after the last stall the awaited access came, or 0 */
	u16 next;		/* of the same class or site: an index plus one, or 0 */
	u8 kind;
	u8 stalls, blind_stalls;
	u8 blind_arrivals;	/* in a row */
	u8 chances;
	u8 doublings;		/* of the length of its stalls */
	bool is_witnessed;
};

/* An access that may be stalled. */
struct lg_arrival {
	struct lockgap_site *site;
	u32 class_id;
	bool is_rare;	/* at this site, under these lock classes */
	/* The sites of others that have touched the same bytes. */
	unsigned int met_count;
	u32 met[LG_CELL_ENTRIES];
};

/* What one stall waits for. */
struct lg_awaited {
	unsigned int count;
	enum lg_urgency urgency;
	u64 length_ns;
	struct lg_side *sides[LG_MAX_AWAITED];
};

int lg_trials_init(void);
int lg_trials_plan(u32 site, u32 other_site);
/* With preemption off. Does nothing if their sites were witnessed, or their race is hidden. */
void lg_trials_add(enum lg_trial_kind kind, u32 class_id, u32 other_class);
void lg_trials_note_witness(u32 class_id, u32 other_class);
/* False if this access is not worth a stall now. */
bool lg_trials_choose(const struct lg_context *context, const struct lg_arrival *arrival,
		      struct lg_awaited *awaited);
/* For each side that was chosen, once it is sure that the stall happens. */
void lg_trials_note_stall(struct lg_side *side, const struct lg_arrival *arrival, u64 length_ns);
/* The awaited access came only @lag_ns after the stall. */
void lg_trials_note_lag(struct lg_side *side, u64 lag_ns);
/* The awaited access came neither during the stall nor afterwards. */
void lg_trials_note_absence(struct lg_side *side);
bool lg_trials_is_witnessed(struct lg_side *side, const struct lg_arrival *arrival);

#endif
