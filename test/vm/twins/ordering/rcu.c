// SPDX-License-Identifier: MIT OR GPL-2.0
/* An object is the updater's alone before it is published and after a grace period. */
#include <linux/rcupdate.h>

#include "../harness.h"

struct settings {
	int safe_initialised, racy_after_publication;
	int safe_after_grace_period, racy_before_grace_period;
};

struct rcu_synchronized {
	struct mutex lock;
	struct settings __rcu *active;
};

static void read_settings(struct rcu_synchronized *s)
{
	struct settings *settings;

	guard(rcu)();
	settings = rcu_dereference(s->active);
	if (!settings)
		return;
	consume(settings->safe_initialised);
	consume(settings->racy_after_publication);
	consume(settings->safe_after_grace_period);
	consume(settings->racy_before_grace_period);
}

static void replace_settings(struct rcu_synchronized *s)
{
	struct settings *old, *fresh = kzalloc(sizeof(*fresh), GFP_KERNEL);

	if (!fresh)
		return;
	guard(mutex)(&s->lock);
	fresh->safe_initialised = 1;
	old = rcu_replace_pointer(s->active, fresh, lockdep_is_held(&s->lock));
	fresh->racy_after_publication = 1;
	if (!old)
		return;
	old->racy_before_grace_period = -1;
	synchronize_rcu();
	old->safe_after_grace_period = -1;
	kfree(old);
}

static void synchronized_teardown(struct rcu_synchronized *s)
{
	kfree(rcu_access_pointer(s->active));
}

struct route {
	struct rcu_head rcu;
	int racy, safe;
};

struct rcu_deferred {
	spinlock_t lock;
	struct route __rcu *active;
};

static void use_route(struct rcu_deferred *s)
{
	struct route *route;

	guard(rcu)();
	route = rcu_dereference(s->active);
	if (!route)
		return;
	locked(s) {
		route->racy++;
		route->safe++;
	}
}

static void free_route(struct rcu_head *head)
{
	struct route *route = container_of(head, struct route, rcu);

	consume(route->safe);
	kfree(route);
}

static void replace_route(struct rcu_deferred *s)
{
	struct route *old, *fresh = kzalloc(sizeof(*fresh), GFP_KERNEL);

	old = rcu_replace_pointer(s->active, fresh, true);
	if (!old)
		return;
	consume(old->racy);
	call_rcu(&old->rcu, free_route);
}

static void deferred_teardown(struct rcu_deferred *s)
{
	rcu_barrier();
	kfree(rcu_access_pointer(s->active));
}

const struct twin rcu_twins[] = {
	RARE_TWIN(rcu_synchronized, NULL, read_settings, replace_settings, synchronized_teardown),
	TWIN(rcu_deferred, NULL, use_route, replace_route, deferred_teardown),
	{}
};
