// SPDX-License-Identifier: MIT OR GPL-2.0
/* RaceMiner's four harmful patterns, and a statistic. checks.sh has the label of each. */
#include <linux/kernel.h>

#include "../harness.h"

struct event {
	int code;
};

/* No run lasts until the pointers are cleared, so the guest cannot crash. */
struct null_check {
	spinlock_t lock;
	struct event events[2];
	unsigned int turn;
	struct event *racy, *safe;
};

static void replace_event(struct null_check *s)
{
	struct event *event = &s->events[s->turn++ % ARRAY_SIZE(s->events)];

	locked(s) {
		s->racy = event;
		s->safe = event;
		if (s->turn == UINT_MAX)
			s->racy = s->safe = NULL;
	}
}

static void check_then_follow(struct null_check *s)
{
	if (s->racy)
		consume(s->racy->code);
	locked(s) {
		if (s->safe)
			consume(s->safe->code);
	}
}

/* The loop sleeps, so it reads the flag afresh and ends. */
struct loop_condition {
	spinlock_t lock;
	int racy, safe;
};

static void be_busy(struct loop_condition *s)
{
	locked(s)
		s->racy = s->safe = 1;
	msleep(20);
	locked(s)
		s->racy = s->safe = 0;
}

static void wait_until_idle(struct loop_condition *s)
{
	while (s->racy)
		msleep(20);
	spin_lock_irq(&s->lock);
	while (s->safe) {
		spin_unlock_irq(&s->lock);
		msleep(20);
		spin_lock_irq(&s->lock);
	}
	spin_unlock_irq(&s->lock);
}

struct wall_clock {
	spinlock_t lock;
	unsigned int racy_minutes, racy_seconds;
	unsigned int safe_minutes, safe_seconds;
};

static void set_clock(struct wall_clock *s)
{
	unsigned int now = jiffies / HZ;

	locked(s) {
		s->racy_minutes = s->safe_minutes = now / 60;
		s->racy_seconds = s->safe_seconds = now % 60;
	}
}

static void read_clock(struct wall_clock *s)
{
	consume(s->racy_minutes * 60 + s->racy_seconds);
	locked(s)
		consume(s->safe_minutes * 60 + s->safe_seconds);
}

struct state_machine {
	spinlock_t lock;
	int racy, safe;
};

static void advance_state(struct state_machine *s)
{
	locked(s) {
		if (s->racy < 3)
			s->racy++;
		if (s->safe < 3)
			s->safe++;
	}
}

static void reset_state(struct state_machine *s)
{
	s->racy = 0;
	locked(s)
		s->safe = 0;
}

struct statistic {
	spinlock_t lock;
	unsigned long racy, safe;
	char text[48];
};

static void count_event(struct statistic *s)
{
	locked(s) {
		s->racy++;
		s->safe++;
	}
}

static void print_counts(struct statistic *s)
{
	snprintf(s->text, sizeof(s->text), "%lu events", s->racy);
	locked(s)
		snprintf(s->text, sizeof(s->text), "%lu events", s->safe);
}

const struct twin harm_twins[] = {
	RARE_TWIN(null_check, NULL, replace_event, check_then_follow, NULL),
	TWIN(loop_condition, NULL, be_busy, wait_until_idle, NULL),
	TWIN(wall_clock, NULL, set_clock, read_clock, NULL),
	RARE_TWIN(state_machine, NULL, advance_state, reset_state, NULL),
	TWIN(statistic, NULL, count_event, print_counts, NULL),
	{}
};
