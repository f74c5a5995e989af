// SPDX-License-Identifier: MIT OR GPL-2.0
/* A trylock that failed holds nothing. */
#include <linux/irq_work.h>

#include "../harness.h"

struct busy_mutex {
	struct mutex lock;
	int racy, safe;
};

static void hold_for_long(struct busy_mutex *s)
{
	mutex_lock(&s->lock);
	s->racy++;
	s->safe++;
	msleep(TWIN_PERIOD_MS);
	mutex_unlock(&s->lock);
}

static void try_mutex(struct busy_mutex *s)
{
	if (!mutex_trylock(&s->lock)) {
		s->racy++;
		return;
	}
	s->safe++;
	mutex_unlock(&s->lock);
}

/* One instruction is safe or racy according to whether the trylock before it succeeded. */
struct best_effort {
	struct rw_semaphore lock;
	int racy, safe;
};

static void write_for_long(struct best_effort *s)
{
	down_write(&s->lock);
	s->racy++;
	s->safe++;
	msleep(TWIN_PERIOD_MS);
	up_write(&s->lock);
}

static void read_regardless(struct best_effort *s)
{
	bool taken = down_read_trylock(&s->lock);

	consume(s->racy);
	if (taken) {
		consume(s->safe);
		up_read(&s->lock);
	}
}

struct busy_spinlock {
	spinlock_t lock;
	struct irq_work interrupt;
	int racy, safe;
};

static void try_spinlock(struct irq_work *work)
{
	struct busy_spinlock *s = container_of(work, struct busy_spinlock, interrupt);

	if (!spin_trylock(&s->lock)) {
		consume(s->racy);
		return;
	}
	consume(s->safe);
	spin_unlock(&s->lock);
}

static int busy_spinlock_setup(struct busy_spinlock *s)
{
	init_irq_work(&s->interrupt, try_spinlock);
	return 0;
}

static void interrupt_while_free(struct busy_spinlock *s)
{
	irq_work_queue(&s->interrupt);
}

static void interrupt_while_held(struct busy_spinlock *s)
{
	spin_lock(&s->lock);
	irq_work_queue(&s->interrupt);
	s->racy++;
	s->safe++;
	udelay(100);
	spin_unlock(&s->lock);
}

static void busy_spinlock_teardown(struct busy_spinlock *s)
{
	irq_work_sync(&s->interrupt);
}

const struct twin trylock_twins[] = {
	TWIN(busy_mutex, NULL, hold_for_long, try_mutex, NULL),
	TWIN(best_effort, NULL, write_for_long, read_regardless, NULL),
	RARE_TWIN(busy_spinlock, busy_spinlock_setup, interrupt_while_free, interrupt_while_held,
		  busy_spinlock_teardown),
	{}
};
