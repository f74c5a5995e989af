// SPDX-License-Identifier: MIT OR GPL-2.0
#include "valve.h"

void open_valve(struct valve *valve)
{
	valve->is_open = true;
}

void close_valve(struct valve *valve)
{
	valve->is_open = false;
}
