// SPDX-License-Identifier: MIT OR GPL-2.0
#include <linux/irq_work.h>
#include <linux/timer.h>

#include "../compat.h"
#include "ticker.h"

enum { TICKING, WANTED, DOZING };

static atomic_t state;
static unsigned int (*tick)(void);

static void on_timer(struct timer_list *unused);
static DEFINE_TIMER(timer, on_timer);

static void tick_in(unsigned int ticks)
{
	timer_reduce(&timer, (lg_ticks() + ticks) * LG_TICK_JIFFIES);
}

static void on_timer(struct timer_list *unused)
{
	unsigned int ticks;

	atomic_xchg(&state, TICKING);
	ticks = tick();
	tick_in(ticks > 1 && atomic_cmpxchg(&state, TICKING, DOZING) == TICKING ? ticks : 1);
}

static void on_wake(struct irq_work *work)
{
	tick_in(1);
}

/* A hook may run in an NMI, or under any lock, so it cannot set the timer itself. */
static struct irq_work wake = IRQ_WORK_INIT(on_wake);

void lg_tick_soon(void)
{
	/* Whatever the caller has left for the tick is there before the state is read. */
	smp_mb();
	if (atomic_read(&state) != WANTED && atomic_xchg(&state, WANTED) == DOZING)
		irq_work_queue(&wake);
}

void lg_ticker_start(unsigned int (*on_tick)(void))
{
	tick = on_tick;
	tick_in(1);
}

void lg_ticker_stop(void)
{
	irq_work_sync(&wake);
	timer_delete_sync(&timer);
}
