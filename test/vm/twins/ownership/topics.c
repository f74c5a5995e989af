// SPDX-License-Identifier: MIT OR GPL-2.0
#include "../harness.h"

extern const struct twin reuse_twins[];
extern const struct twin stack_twins[];
extern const struct twin per_cpu_twins[];
extern const struct twin improvised_locks_twins[];
extern const struct twin serial_handlers_twins[];
extern const struct twin transfers_twins[];
extern const struct twin lookups_twins[];

const struct twin *const twin_topics[] = {
	reuse_twins,
	stack_twins,
	per_cpu_twins,
	improvised_locks_twins,
	serial_handlers_twins,
	transfers_twins,
	lookups_twins,
	NULL
};
