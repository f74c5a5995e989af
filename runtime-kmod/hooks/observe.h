/* SPDX-License-Identifier: MIT OR GPL-2.0 */
/* Watches every lock function of the kernel through ftrace, so that no rule has to be believed. */
#ifndef LOCKGAP_OBSERVE_H
#define LOCKGAP_OBSERVE_H

#include <linux/types.h>

bool lg_wants_to_observe(void);
/* Never fails: lg_observing says how far it got. */
void lg_observe_start(void);
void lg_observe_stop(void);

#endif
