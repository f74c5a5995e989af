// SPDX-License-Identifier: MIT OR GPL-2.0
#include "../tables/intern.h"
#include "lost.h"

#define DEBT_BITS 8

static u64 keys[1 << DEBT_BITS];
static struct lg_intern debts = { keys, DEBT_BITS };
static bool owes_everybody;

void lg_owe(unsigned long key)
{
	bool added;

	if (key && !lg_intern(&debts, key, &added))
		WRITE_ONCE(owes_everybody, true);
}

void lg_pay_debts(void)
{
	unsigned int i;

	if (READ_ONCE(owes_everybody)) {
		lg_clock_after_all(&lg_timeline, NULL);
		return;
	}
	__lockgap_release(&lg_nowhere.hot, LOCKGAP_KEY_RETURNED);
	for (i = 0; i < ARRAY_SIZE(keys); i++) {
		if (READ_ONCE(keys[i]))
			__lockgap_release(&lg_nowhere.hot, READ_ONCE(keys[i]));
	}
}
