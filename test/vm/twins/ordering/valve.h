/* SPDX-License-Identifier: MIT OR GPL-2.0 */
/* A flag that one file sets and another tests. */
#ifndef TWINS_VALVE_H
#define TWINS_VALVE_H

#include <linux/types.h>

struct valve {
	bool is_open:1;
};

void open_valve(struct valve *valve);
void close_valve(struct valve *valve);

#endif
