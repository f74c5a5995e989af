// SPDX-License-Identifier: MIT
/* Bytes that have more than one name. */
#include "patterns.h"

struct totals { int sent, failed; };

struct overlaps {
	spinlock_t lock;
	struct totals racy_totals;
	union { int word; short racy_half; };
	union { struct { short low, safe_high; }; long unused; };
	unsigned int busy:1;
	unsigned int racy_neighbour:1;
	unsigned int safe_neighbour_read:1;
};

ENTRY(overlaps, counts_sent) { guard(spinlock)(&s->lock); s->racy_totals.sent++; }
ENTRY(overlaps, clears_totals) { memset(&s->racy_totals, 0, sizeof(s->racy_totals)); }

RULE(overlaps, word)
ENTRY(overlaps, sets_half) { s->racy_half = 1; }

RULE(overlaps, low)
ENTRY(overlaps, sets_high) { s->safe_high = 1; }

RULE(overlaps, busy)
ENTRY(overlaps, sets_neighbour) { s->racy_neighbour = 1; }
ENTRY(overlaps, reads_neighbour) { show(s->safe_neighbour_read); }
