// SPDX-License-Identifier: MIT
/* A core that calls one protocol or the other, and every command. */
#include "back_ends.h"

ENTRY(pointer, decodes)
{
	s->racy_in_core = 1;
	s->decode(s);
}

ENTRY(sensor, starts) { s->ops->start(s); }

static const struct command commands[] = { { first_command }, { second_command } };

ENTRY(host, runs) { commands[command & 1].run(s); }
