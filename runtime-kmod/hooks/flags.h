/* SPDX-License-Identifier: MIT OR GPL-2.0 */
/*
 * Two critical sections of one lock could have run the other way round, unless
 * one writes a flag that the other acts on. Then the hand-over does order them,
 * and with them what the flag stands for: "the stream is stopped, so leave it".
 *
 * A field that serves as a flag is a bit that the driver sets in its context. For
 * the other kinds, see nodes.h.
 */
#ifndef LOCKGAP_FLAGS_H
#define LOCKGAP_FLAGS_H

#include "flag_keys.h"

void lg_flags_acquire(struct lg_context *context);
/* Ends the innermost section, after its exchange of clocks. */
void lg_flags_exchange_and_close(struct lg_context *context);
/* For any section. */
void lg_flags_close_with_care(struct lg_context *context, unsigned long lock);
/* For a lock whose flags are not followed: its section is ordered with all others. */
void lg_flags_open_blindly(struct lg_context *context);
void lg_flags_close_blindly(struct lg_context *context, unsigned long lock);

static __always_inline u64 lg_any_flag(const u64 *flags)
{
	unsigned int word;
	u64 all = 0;

	for (word = 0; word < LOCKGAP_FLAG_WORDS; word++)
		all |= flags[word];
	return all;
}

static __always_inline void lg_add_flags(u64 *flags, const u64 *more)
{
	unsigned int word;

	for (word = 0; word < LOCKGAP_FLAG_WORDS; word++)
		flags[word] |= more[word];
}

/* Within one section, it changes when a flag is added or another thread takes over. */
static __always_inline u64 lg_flags_mark(const struct lg_context *context)
{
	u64 sum = (unsigned long)context->thread;
	unsigned int word;

	for (word = 0; word < LOCKGAP_FLAG_WORDS; word++)
		sum += context->hot.flags[word];
	return sum;
}

/* True if catching up would do nothing. It may say false all the same. */
static __always_inline bool lg_flags_are_current(const struct lg_context *context)
{
	return likely(!context->hot.own_locks) || lg_flags_mark(context) == context->caught_up;
}

/*
 * A flag's clock changes only when its lock is let go. So its holder can put off
 * acquiring it until the result matters: before an access is checked, or a release.
 */
static __always_inline void lg_flags_catch_up(struct lg_context *context)
{
	if (!lg_flags_are_current(context))
		lg_flags_acquire(context);
}

/* The same, if that needs no more than a look at the memo. Else false. */
static __always_inline bool lg_flags_catch_up_quickly(struct lg_context *context)
{
	if (context->hot.own_locks != 1 ||
	    !lg_note_is_kept(note_of_flags(context, context->sections->lock, context->hot.flags)))
		return false;
	context->caught_up = lg_flags_mark(context);
	return true;
}

/* For a lock that has just been taken. There must be a free section. */
static __always_inline void lg_flags_open(struct lg_context *context, unsigned long lock)
{
	unsigned int index = context->hot.own_locks, word;
	struct lg_section *section = &context->sections[index];

	/* Flags that were touched with no lock held order nothing. */
	if (likely(!index)) {
		context->sections->lock = lock;
		context->hot.own_locks = 1;
		context->caught_up = (unsigned long)context->thread;
	} else {
		context->caught_up = 0;
		memcpy(section->outer_flags, context->hot.flags, sizeof(section->outer_flags));
		section->lock = lock;
		context->hot.own_locks++;
	}
	for (word = 0; word < LOCKGAP_FLAG_WORDS; word++)
		context->hot.flags[word] = 0;
}

/* Ends the innermost section, which has had its exchange or needs none. */
static __always_inline void lg_flags_pop(struct lg_context *context)
{
	if (!--context->hot.own_locks)
		return;
	lg_add_flags(context->hot.flags, context->sections[context->hot.own_locks].outer_flags);
	context->caught_up = 0;
}

static __always_inline void lg_flags_close(struct lg_context *context)
{
	if (context->has_nodes | lg_any_flag(context->hot.flags))
		lg_flags_exchange_and_close(context);
	else
		lg_flags_pop(context);
}

#endif
