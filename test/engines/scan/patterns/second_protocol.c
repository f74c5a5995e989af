// SPDX-License-Identifier: MIT
/* The back end that does not lock. */
#include "back_ends.h"

static void decode(struct pointer *s) { s->hidden_in_other_protocol = 1; }
ENTRY(pointer, binds_second) { s->decode = decode; }

static void start(struct sensor *s) { s->hidden_in_other_chip = 1; }
const struct sensor_ops second_sensor = { .start = start };

void second_command(struct host *s) { s->racy_in_other_command = 1; }
