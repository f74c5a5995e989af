/* SPDX-License-Identifier: MIT OR GPL-2.0 */
/* Checks an access against those that came before it. */
#ifndef LOCKGAP_ACCESS_H
#define LOCKGAP_ACCESS_H

#include "lifetime.h"

extern struct lg_lifetimes lg_lifetimes;

int lg_access_init(void);
/* Marks @address as touched. True if nothing had touched it since it was last freed. */
bool lg_touch_if_new(unsigned long address);

#endif
