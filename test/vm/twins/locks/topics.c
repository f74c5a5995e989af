// SPDX-License-Identifier: MIT OR GPL-2.0
#include "../harness.h"

extern const struct twin forms_twins[];
extern const struct twin trylock_twins[];
extern const struct twin wrong_lock_twins[];
extern const struct twin wide_access_twins[];
extern const struct twin interrupted_twins[];
extern const struct twin prediction_twins[];
extern const struct twin declared_twins[];
extern const struct twin harm_twins[];

const struct twin *const twin_topics[] = {
	forms_twins,
	trylock_twins,
	wrong_lock_twins,
	wide_access_twins,
	interrupted_twins,
	prediction_twins,
	declared_twins,
	harm_twins,
	NULL
};
