// SPDX-License-Identifier: MIT OR GPL-2.0
#include "../harness.h"

extern const struct twin threads_twins[];
extern const struct twin work_twins[];
extern const struct twin timers_twins[];
extern const struct twin interrupts_twins[];
extern const struct twin barriers_twins[];
extern const struct twin rcu_twins[];
extern const struct twin hand_over_twins[];
extern const struct twin not_ordering_twins[];

const struct twin *const twin_topics[] = {
	threads_twins,
	work_twins,
	timers_twins,
	interrupts_twins,
	barriers_twins,
	rcu_twins,
	hand_over_twins,
	not_ordering_twins,
	NULL
};
