/* SPDX-License-Identifier: MIT OR GPL-2.0 */
/*
 * The runtime's clock: a timer of its own, so that a slow disk does not stop the sampling.
 * It ticks only when there is something to do, since waking an idle CPU is dear.
 */
#ifndef LOCKGAP_TICKER_H
#define LOCKGAP_TICKER_H

#include <linux/jiffies.h>

#define LG_TICK_MS 20
#define LG_TICK_JIFFIES DIV_ROUND_UP(HZ * LG_TICK_MS, 1000)

/* @on_tick runs in a softirq, and returns how many ticks may pass before its next run. */
void lg_ticker_start(unsigned int (*on_tick)(void));
void lg_ticker_stop(void);
/* Makes the next tick happen. From any context. */
void lg_tick_soon(void);

static inline unsigned long lg_ticks(void)
{
	return jiffies / LG_TICK_JIFFIES;
}

#endif
