// SPDX-License-Identifier: MIT OR GPL-2.0
#include "exchange.h"

static void release_special(struct lg_context *context, enum lockgap_key key)
{
	if (key == LOCKGAP_KEY_FENCE)
		context->after_rmb = false;
	if (key == LOCKGAP_KEY_THIS_TASK)
		lg_release_key(context, (unsigned long)current);
	else
		lg_release_known(context, key);
}

void lg_release_key_slow(struct lg_context *context, unsigned long key, struct lg_note note)
{
	if (key >= LOCKGAP_KEY_COUNT) {
		context->epoch = 0;
		lg_release_to(context->thread, lg_object(context, key));
		lg_note_keep(note);
	} else if (key) {
		release_special(context, key);
	}
}

void lg_acquire_key_slow(struct lg_context *context, unsigned long key, struct lg_note note)
{
	if (key >= LOCKGAP_KEY_COUNT) {
		lg_clock_acquire(context->thread, lg_objects_read(&lg_objects, key));
		lg_note_keep(note);
	} else if (key == LOCKGAP_KEY_THIS_TASK) {
		lg_acquire_key(context, (unsigned long)current);
	} else if (key == LOCKGAP_KEY_RETURNED) {
		lg_acquire_well_known(context->thread, key);
	} else if (key) {
		lg_acquire_special(context, key);
	}
}
