/* SPDX-License-Identifier: MIT OR GPL-2.0 */
/*
 * Clocks change only after a checked access, so nearly every release and acquire repeats one
 * that has been done. A memo recognises those without looking for the key's clock.
 *
 * Each note is one word that says all that it means. So any contexts may share a memo. It is kept
 * in two places, or two busy exchanges that hash alike would evict each other for good.
 */
#ifndef LOCKGAP_MEMO_H
#define LOCKGAP_MEMO_H

#include "objects.h"

#define LG_MEMO_BITS 13
#define LG_SPARE_BITS 8

struct lg_memo {
	u64 notes[(1 << LG_MEMO_BITS) + (1 << LG_SPARE_BITS)];
};

struct lg_note {
	u64 *place;
	u64 word;
};

static __always_inline struct lg_note lg_note_of(struct lg_memo *memo,
						 const struct lg_clock *thread, u64 hash, u64 state)
{
	u64 exchange = hash ^ thread->identity;
	struct lg_note note = { &memo->notes[exchange >> (64 - LG_MEMO_BITS)], exchange + state };

	return note;
}

/* Make a note before the exchange, and keep it afterwards. @version is that of the key. */
static __always_inline struct lg_note lg_note_of_acquire(struct lg_memo *memo,
							 const struct lg_clock *thread, u64 hash,
							 const u32 *version)
{
	/* A change during the acquire must not pass for taken. */
	return lg_note_of(memo, thread, hash, smp_load_acquire(version));
}

static __always_inline struct lg_note lg_note_of_release(struct lg_memo *memo,
							 const struct lg_clock *thread, u64 hash)
{
	return lg_note_of(memo, thread, ~hash, READ_ONCE(thread->version));
}

/* An acquire and then a release. */
static __always_inline struct lg_note lg_note_of_exchange(struct lg_memo *memo,
							  const struct lg_clock *thread, u64 hash,
							  const u32 *version)
{
	/* Both only grow, so their sum changes whenever either does. */
	return lg_note_of(memo, thread, hash * 3, smp_load_acquire(version) + READ_ONCE(thread->version));
}

static __always_inline u64 *lg_spare_place_of(struct lg_note note)
{
	return note.place + 1 + note.word % (1 << LG_SPARE_BITS);
}

static __always_inline bool lg_note_is_kept(struct lg_note note)
{
	if (likely(READ_ONCE(*note.place) == note.word))
		return true;
	return READ_ONCE(*lg_spare_place_of(note)) == note.word;
}

static __always_inline void lg_note_keep(struct lg_note note)
{
	WRITE_ONCE(*note.place, note.word);
	WRITE_ONCE(*lg_spare_place_of(note), note.word);
}

#endif
