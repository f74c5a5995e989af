// SPDX-License-Identifier: MIT
/* What makes a rule, what hides a violation, and how harmful one is. */
#include "patterns.h"

struct event { int state; };

struct rules {
	spinlock_t lock;
	int racy_without_majority, racy_by_assertion, racy_by_must_hold;
	int hidden_data_race, hidden_read_once, hidden_in_wide_section;
	int safe_only_read, racy_outside_own_section;
	int racy_against_readers, racy_by_annotation __guarded_by(&lock);
	struct event racy_embedded __guarded_by(&lock);
	struct event *racy_event;
	int racy_busy, racy_polled, racy_minutes, racy_seconds;
	int a, b, c, d, e, f, g, h, i, j, k, l, m, n, o, p, q, r, t, u, v, w, x, y, z;
};

LOCKED_WRITE(rules, racy_without_majority, spin_lock(&s->lock), spin_unlock(&s->lock), _only)
ENTRY(rules, half_of_the_contexts) { s->racy_without_majority = 0; }

ENTRY(rules, reads_locked) { guard(spinlock)(&s->lock); show(s->racy_against_readers); }
ENTRY(rules, updates_unlocked) { s->racy_against_readers++; }

/* Nobody takes the lock for it. */
ENTRY(rules, ignores_annotation) { s->racy_by_annotation = s->racy_embedded.state = 1; }
ENTRY(rules, ignores_annotation_too) { s->racy_by_annotation = s->racy_embedded.state = 2; }

static void asserts(struct rules *s)
{
	lockdep_assert_held(&s->lock);
	s->racy_by_assertion = 1;
}

static void must_hold(struct rules *s) __must_hold(&s->lock)
{
	s->racy_by_must_hold = 1;
}

ENTRY(rules, keeps_promise) { guard(spinlock)(&s->lock); asserts(s); must_hold(s); }
ENTRY(rules, breaks_promise) { asserts(s); must_hold(s); }
ENTRY(rules, breaks_promise_too) { asserts(s); must_hold(s); }

RULE(rules, hidden_data_race)
RULE(rules, hidden_read_once)
ENTRY(rules, declares) { show(data_race(s->hidden_data_race) + READ_ONCE(s->hidden_read_once)); }

#define WIDE(name)								\
	ENTRY(rules, name)							\
	{									\
		guard(spinlock)(&s->lock);					\
		s->a = s->b = s->c = s->d = s->e = s->f = s->g = s->h = s->i = 1; \
		s->j = s->k = s->l = s->m = s->n = s->o = s->p = s->q = s->r = 1; \
		s->t = s->u = s->v = s->w = s->x = s->y = s->z = 1;		\
		s->hidden_in_wide_section = s->safe_only_read;			\
	}
WIDE(first_wide)
WIDE(second_wide)
ENTRY(rules, outside_wide) { show(s->hidden_in_wide_section + s->safe_only_read); }

ENTRY(rules, checks_too_early)
{
	if (s->racy_outside_own_section)
		return;
	spin_lock(&s->lock);
	s->racy_outside_own_section = 1;
	spin_unlock(&s->lock);
}

ENTRY(rules, first_clearer) { guard(spinlock)(&s->lock); s->racy_event = NULL; }
ENTRY(rules, second_clearer) { guard(spinlock)(&s->lock); s->racy_event = NULL; }
ENTRY(rules, follows_event) { if (s->racy_event) s->racy_event->state = 1; }

RULE(rules, racy_busy)
ENTRY(rules, waits) { while (s->racy_busy) continue; }

/* After a call the compiler has to read it again. */
RULE(rules, racy_polled)
ENTRY(rules, polls) { while (s->racy_polled) opaque(); }

ENTRY(rules, sets_clock) { guard(spinlock)(&s->lock); s->racy_minutes = 1; s->racy_seconds = 2; }
ENTRY(rules, resets_clock) { guard(spinlock)(&s->lock); s->racy_minutes = 0; s->racy_seconds = 0; }
ENTRY(rules, reads_clock) { show(s->racy_minutes * 60 + s->racy_seconds); }
