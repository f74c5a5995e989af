/* SPDX-License-Identifier: MIT OR GPL-2.0 */
/*
 * A callback that has no frame cannot remember what it is to release when it returns. Those keys
 * are owed: whenever such a callback returns, all that has happened is released to them. So only
 * those who wait for such a callback lose sight of the past.
 */
#ifndef LOCKGAP_LOST_H
#define LOCKGAP_LOST_H

#include "context.h"

void lg_owe(unsigned long key);
void lg_pay_debts(void);

#endif
