// SPDX-License-Identifier: MIT
#include "patterns.h"

void helper_sets_racy(struct shared *s) { s->racy_in_other_module = 1; }
EXPORT_SYMBOL(helper_sets_racy);

void helper_sets_safe(struct shared *s) { s->safe_in_other_module = 1; }
EXPORT_SYMBOL(helper_sets_safe);

/* Another module's struct of the same name as one in locks.c, with no lock to it. */
struct locks { int safe_same_name; };

ENTRY(locks, set_namesake) { s->safe_same_name = command; }
