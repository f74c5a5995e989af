// SPDX-License-Identifier: MIT
/* Calling contexts, and the branches on the way. */
#include "patterns.h"

struct paths;
struct path_ops {
	void (*racy)(struct paths *s);
	void (*safe)(struct paths *s);
};

struct paths {
	spinlock_t lock;
	const struct path_ops *ops;
	struct paths *next;
	bool needs_lock;
	int racy_in_helper, racy_through_table, safe_through_table, racy_through_pointer;
	int safe_by_flag_argument, racy_by_flag_argument, safe_by_flag_field;
	int safe_on_impossible_path, racy_on_possible_path, safe_by_range_of_caller;
	int safe_in_recursion;
};

static void set_in_helper(struct paths *s) { s->racy_in_helper = 1; }

#define CALLS_LOCKED(name, call) \
	ENTRY(paths, name) { spin_lock(&s->lock); call; spin_unlock(&s->lock); }
CALLS_LOCKED(first_caller, set_in_helper(s))
CALLS_LOCKED(second_caller, set_in_helper(s))
ENTRY(paths, careless_caller) { set_in_helper(s); }

RULE(shared, racy_in_other_module)
RULE(shared, safe_in_other_module)
ENTRY(shared, calls_other_module)
{
	spin_lock(&s->lock);
	helper_sets_safe(s);
	spin_unlock(&s->lock);
	helper_sets_racy(s);
}

static void careless_operation(struct paths *s) { s->racy_through_table = 0; }
static void careful_operation(struct paths *s) { s->safe_through_table = 0; }
const struct path_ops own_ops = { careless_operation, careful_operation };

RULE(paths, racy_through_table)
RULE(paths, safe_through_table)
CALLS_LOCKED(operates_carefully, s->ops->safe(s))
ENTRY(paths, operates_carelessly) { s->ops->racy(s); }

static void apply(struct paths *s, void (*change)(struct paths *s)) { change(s); }
static void passed_function(struct paths *s) { s->racy_through_pointer = 0; }

RULE(paths, racy_through_pointer)
ENTRY(paths, passes_function) { apply(s, passed_function); }

#define SETTER(member)						\
	static void set_##member(struct paths *s, bool locked)	\
	{							\
		if (!locked)					\
			spin_lock(&s->lock);			\
		s->member = 0;					\
		if (!locked)					\
			spin_unlock(&s->lock);			\
	}

RULE(paths, safe_by_flag_argument)
SETTER(safe_by_flag_argument)
CALLS_LOCKED(says_locked, set_safe_by_flag_argument(s, true))
ENTRY(paths, says_unlocked) { set_safe_by_flag_argument(s, false); }

RULE(paths, racy_by_flag_argument)
SETTER(racy_by_flag_argument)
ENTRY(paths, pretends_locked) { set_racy_by_flag_argument(s, true); }

RULE(paths, safe_by_flag_field)
ENTRY(paths, locks_if_needed)
{
	if (s->needs_lock)
		spin_lock(&s->lock);
	s->safe_by_flag_field = 0;
	if (s->needs_lock)
		spin_unlock(&s->lock);
}

/* Only a solver sees that the second condition implies the first. */
#define BY_RANGE(member, limit)				\
	static void PASTE(member, _by_range)(struct paths *s, unsigned int size) \
	{						\
		if (size > 10)				\
			spin_lock(&s->lock);		\
		if (size > limit)			\
			s->member = 0;			\
		if (size > 10)				\
			spin_unlock(&s->lock);		\
	}						\
	ENTRY(paths, PASTE(member, _entry)) { PASTE(member, _by_range)(s, command); }

RULE(paths, safe_on_impossible_path)
BY_RANGE(safe_on_impossible_path, 20)
RULE(paths, racy_on_possible_path)
BY_RANGE(racy_on_possible_path, 5)

static void set_if_large(struct paths *s, unsigned int size)
{
	if (size > 100)
		s->safe_by_range_of_caller = 0;
}

RULE(paths, safe_by_range_of_caller)
ENTRY(paths, passes_small_size)
{
	if (command < 50)
		set_if_large(s, command);
}

static void descend(struct paths *s)
{
	s->safe_in_recursion = 0;
	if (s->next)
		descend(s->next);
}

RULE(paths, safe_in_recursion)
CALLS_LOCKED(recurses, descend(s))
