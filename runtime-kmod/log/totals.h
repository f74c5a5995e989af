/* SPDX-License-Identifier: MIT OR GPL-2.0 */
/* The counters, added up over all CPUs and contexts. */
#ifndef LOCKGAP_TOTALS_H
#define LOCKGAP_TOTALS_H

#include "../common/counters.h"

unsigned long lg_counter_total(enum lg_counter counter);
unsigned long lg_dropped_total(void);

#endif
