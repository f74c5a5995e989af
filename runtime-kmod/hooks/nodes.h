/* SPDX-License-Identifier: MIT OR GPL-2.0 */
/*
 * Flags that are known by their address, and so need a hook: a list node, a pointer that one
 * critical section stores and another loads, and a count that one lowers and another finds at zero.
 */
#ifndef LOCKGAP_NODES_H
#define LOCKGAP_NODES_H

#include "context.h"

void lg_touch_node(struct lg_context *context, unsigned long node, bool writes);

#endif
