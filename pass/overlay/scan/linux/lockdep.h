/* SPDX-License-Identifier: MIT */
/*
 * Without lockdep its assertions compile to nothing. This overlay turns each into
 * a call that the table of kernel knowledge lists.
 */
#ifndef LOCKGAP_LINUX_LOCKDEP_H
#define LOCKGAP_LINUX_LOCKDEP_H

#include_next <linux/lockdep.h>

void lockgap_note_held(const volatile void *lock);

#undef lockdep_assert_held
#undef lockdep_assert_held_once
#undef lockdep_assert_held_read
#undef lockdep_assert_held_write
#define lockdep_assert_held(lock) lockgap_note_held(lock)
#define lockdep_assert_held_once(lock) lockgap_note_held(lock)
#define lockdep_assert_held_read(lock) lockgap_note_held(lock)
#define lockdep_assert_held_write(lock) lockgap_note_held(lock)

#endif
