// SPDX-License-Identifier: MIT
/* Which object a pointer leads to, and where its lock lies. */
#include "patterns.h"

static DEFINE_MUTEX(table_lock);
static int racy_global;

struct owner { spinlock_t lock; };

struct aliases {
	spinlock_t lock;
	struct owner *owner;
	struct aliases *peer;
	struct list_head racy_list;
	int *racy_pointee;
	int racy_with_lock_in_owner, racy_with_global_lock, racy_of_peer;
	int safe_on_stack, safe_while_new, racy_once_published;
	int safe_other_element[2];
};

RULE_WITH(aliases, racy_with_lock_in_owner, spin_lock(&s->owner->lock), spin_unlock(&s->owner->lock))
ENTRY(aliases, forgets_owner) { s->racy_with_lock_in_owner = 0; }

RULE_WITH(aliases, racy_with_global_lock, mutex_lock(&table_lock), mutex_unlock(&table_lock))
ENTRY(aliases, forgets_global_lock) { show(s->racy_with_global_lock); }

ENTRY(aliases, first_global) { guard(mutex)(&table_lock); racy_global++; }
ENTRY(aliases, second_global) { guard(mutex)(&table_lock); racy_global--; }
ENTRY(aliases, careless_global) { racy_global = 0; }

ENTRY(aliases, first_pointee) { guard(spinlock)(&s->lock); *s->racy_pointee = 1; }
ENTRY(aliases, second_pointee) { guard(spinlock)(&s->lock); *s->racy_pointee = 2; }
ENTRY(aliases, careless_pointee)
{
	int *copy = s->racy_pointee;

	*copy = 3;
}

struct list_head *some_node(void);
ENTRY(aliases, first_adder) { guard(spinlock)(&s->lock); list_add(some_node(), &s->racy_list); }
ENTRY(aliases, second_adder) { guard(spinlock)(&s->lock); list_add(some_node(), &s->racy_list); }
ENTRY(aliases, careless_adder) { list_add_tail(some_node(), &s->racy_list); }

RULE(aliases, racy_of_peer)
ENTRY(aliases, locks_wrong_instance)
{
	spin_lock(&s->lock);
	s->peer->racy_of_peer = 0;
	spin_unlock(&s->lock);
}

static void fill(struct aliases *s) { s->safe_on_stack = 1; }

RULE(aliases, safe_on_stack)
ENTRY(aliases, uses_stack)
{
	struct aliases copy;

	fill(&copy);
	show(copy.safe_on_stack);
}

static struct aliases *make(void) { return kzalloc(sizeof(struct aliases), GFP_KERNEL); }

RULE(aliases, safe_while_new)
ENTRY(aliases, fills_new)
{
	struct aliases *made = make();

	made->safe_while_new = 1;
	s->peer = made;
}

RULE(aliases, racy_once_published)
ENTRY(aliases, fills_late)
{
	struct aliases *made = kzalloc(sizeof(*made), GFP_KERNEL);

	mutex_lock(&table_lock);
	s->peer = made;
	mutex_unlock(&table_lock);
	made->racy_once_published = 1;
}

ENTRY(aliases, first_element) { guard(spinlock)(&s->lock); s->safe_other_element[1] = 1; }
ENTRY(aliases, second_element) { guard(spinlock)(&s->lock); s->safe_other_element[1] = 2; }
ENTRY(aliases, other_element) { s->safe_other_element[0] = 3; }
