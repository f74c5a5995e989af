// SPDX-License-Identifier: MIT OR GPL-2.0
#include <linux/atomic.h>
#include <linux/rcupdate.h>
#include <linux/uaccess.h>
#include <linux/vmalloc.h>

#include "../tables/intern.h"
#include "feedback.h"
#include "sampling.h"

#define MAX_KEYS 16384
#define SET_BITS 16
/* The detail of the keys that stay in here. */
#define OF_THREAD 15

/* Not in the arena, as only a guest that is being fuzzed needs it. */
static struct {
	u64 set[1 << SET_BITS];
	u32 ids[MAX_KEYS];	/* of the keys in the set */
	u64 taken[MAX_KEYS];
} *room __read_mostly;

static atomic_t count;
bool lg_gives_feedback __read_mostly;

/* A key that comes while the reader empties the set may be lost. That only delays the search. */
static void add(u64 key)
{
	struct lg_intern set = { READ_ONCE(room)->set, SET_BITS };
	unsigned int index;
	bool added;
	u32 id;

	if (atomic_read(&count) >= MAX_KEYS)
		return;
	id = lg_intern(&set, key, &added);
	if (!added)
		return;
	index = atomic_fetch_inc(&count);
	if (index < MAX_KEYS)
		WRITE_ONCE(room->ids[index], id);
	else
		WRITE_ONCE(set.keys[id - 1], 0);
}

void lg_feedback_note(enum lockgap_feedback kind, u32 a, u32 b, u32 c)
{
	add(lockgap_key_of(a, b, c, kind));
}

void lg_feedback_note_thread(u32 class_id, u32 slot)
{
	add(lockgap_key_of(class_id, slot, 0, OF_THREAD));
}

bool lg_feedback_has_thread(u32 class_id, u32 slot)
{
	struct lg_intern set = { READ_ONCE(room)->set, SET_BITS };

	return lg_intern_find(&set, lockgap_key_of(class_id, slot, 0, OF_THREAD));
}

static unsigned int empty_set(void)
{
	unsigned int index = 0, taken = 0, end;
	u64 key;
	u32 id;

	do {
		end = atomic_read(&count);
		for (; index < min_t(unsigned int, end, MAX_KEYS); index++) {
			id = xchg(&room->ids[index], 0);
			key = id ? xchg(&room->set[id - 1], 0) : 0;
			if (key && lockgap_field_of(key, 3) != OF_THREAD)
				room->taken[taken++] = key;
		}
	} while (atomic_cmpxchg(&count, end, 0) != end);
	return taken;
}

ssize_t lg_feedback_take(char __user *to, size_t size)
{
	if (!room) {
		room = vzalloc(sizeof(*room));
		if (!room)
			return -ENOMEM;
		/* No hook can have read the pointer before it sees the flag. */
		synchronize_rcu();
		WRITE_ONCE(lg_gives_feedback, true);
	}
	size = min_t(size_t, size / sizeof(u64), empty_set()) * sizeof(u64);
	/* However often the last input ran a site, the next one is to be seen there. */
	lg_sampling_refill();
	return copy_to_user(to, room->taken, size) ? -EFAULT : size;
}

void lg_feedback_exit(void)
{
	vfree(room);
}
