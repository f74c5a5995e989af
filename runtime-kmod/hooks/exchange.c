// SPDX-License-Identifier: MIT OR GPL-2.0
#include "exchange.h"

void lg_release_key_slow(struct lg_context *context, unsigned long key, struct lg_note note)
{
	lg_release_to(context->thread, lg_object(context, key));
	lg_note_keep(note);
}

void lg_acquire_key_slow(struct lg_context *context, unsigned long key, struct lg_note note)
{
	lg_clock_acquire(context->thread, lg_objects_read(&lg_objects, key));
	lg_note_keep(note);
}
