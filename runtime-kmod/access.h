/* SPDX-License-Identifier: MIT OR GPL-2.0 */
/* Checks an access against those that came before it. */
#ifndef LOCKGAP_ACCESS_H
#define LOCKGAP_ACCESS_H

#include "lifetime.h"

extern struct lg_lifetimes lg_lifetimes;

int lg_access_init(void);

#endif
