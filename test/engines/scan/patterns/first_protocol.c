// SPDX-License-Identifier: MIT
/* The back end that locks. */
#include "back_ends.h"

RULE(pointer, hidden_in_other_protocol)
RULE(pointer, racy_in_core)
RULE(pointer, racy_in_own_protocol)
RULE(sensor, hidden_in_other_chip)
RULE(host, racy_in_other_command)

static void decode(struct pointer *s) { s->racy_in_own_protocol = 1; }
ENTRY(pointer, binds_first) { s->decode = decode; }

static void start(struct sensor *s) { opaque(); }
const struct sensor_ops first_sensor = { .start = start };

void first_command(struct host *s) { opaque(); }
