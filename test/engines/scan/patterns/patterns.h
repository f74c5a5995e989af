/* SPDX-License-Identifier: MIT */
/*
 * This module is only scanned. A member's name says what must become of it:
 * racy_* is reported, hidden_* only with --all, and safe_* never.
 */
#include <linux/fs.h>
#include <linux/module.h>
#include <linux/mutex.h>
#include <linux/slab.h>
#include <linux/spinlock.h>

#define PASTE_(a, b) a##b
#define PASTE(a, b) PASTE_(a, b)

/* A function that the core may call at any time, with `s` pointing to @type. */
#define ENTRY(type, name)							\
	static void name(struct type *s, unsigned int command);			\
	static long PASTE(name, _ioctl)(struct file *file, unsigned int command, unsigned long unused) \
	{									\
		name(file->private_data, command);				\
		return 0;							\
	}									\
	const struct file_operations PASTE(name, _ops) = { .unlocked_ioctl = PASTE(name, _ioctl) }; \
	static void name(struct type *s, unsigned int command)

#define LOCKED_WRITE(type, member, take, release, suffix)			\
	ENTRY(type, PASTE(member, suffix)) { take; s->member = command; release; }

/* Three calling contexts that obey the rule. */
#define RULE_WITH(type, member, take, release)					\
	LOCKED_WRITE(type, member, take, release, _first)			\
	LOCKED_WRITE(type, member, take, release, _second)			\
	LOCKED_WRITE(type, member, take, release, _third)
#define RULE(type, member) RULE_WITH(type, member, spin_lock(&s->lock), spin_unlock(&s->lock))

void opaque(void);
void show(int value);

struct shared {
	spinlock_t lock;
	int racy_in_other_module, safe_in_other_module;
};

void helper_sets_racy(struct shared *s);
void helper_sets_safe(struct shared *s);
