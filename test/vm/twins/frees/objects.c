// SPDX-License-Identifier: MIT OR GPL-2.0
/*
 * An object that is replaced and freed while it is in use. The racy twin really reads freed
 * memory, so these have a module to themselves, which is kept away from KASAN.
 */
#include <linux/rcupdate.h>

#include "../harness.h"

#define BUSY_ROUNDS 50

#define keep_busy() \
	for (int round = 0; round < BUSY_ROUNDS; round++, usleep_range(1000, 2000))

struct hasty_item {
	int racy;
};

struct locked_item {
	int safe;
};

struct patient_item {
	int safe;
};

struct replaced {
	spinlock_t lock;
	struct hasty_item __rcu *hasty;
	struct patient_item __rcu *patient;
	struct locked_item *locked;
};

static void replace_items(struct replaced *s)
{
	struct patient_item *patient = kzalloc(sizeof(*patient), GFP_KERNEL);

	keep_busy() {
		struct hasty_item *hasty = kzalloc(sizeof(*hasty), GFP_KERNEL);
		struct locked_item *item = kzalloc(sizeof(*item), GFP_KERNEL);

		locked(s) {
			hasty = rcu_replace_pointer(s->hasty, hasty, true);
			swap(s->locked, item);
		}
		kfree(hasty);
		kfree(item);
	}
	locked(s)
		patient = rcu_replace_pointer(s->patient, patient, true);
	synchronize_rcu();
	kfree(patient);
}

static void use_items(struct replaced *s)
{
	keep_busy() {
		struct patient_item *patient;
		struct hasty_item *hasty;

		rcu_read_lock();
		hasty = rcu_dereference(s->hasty);
		if (hasty)
			consume(hasty->racy);
		patient = rcu_dereference(s->patient);
		if (patient)
			consume(patient->safe);
		rcu_read_unlock();
		locked(s)
			if (s->locked)
				consume(s->locked->safe);
	}
}

static void free_items(struct replaced *s)
{
	kfree(rcu_dereference_protected(s->hasty, true));
	kfree(rcu_dereference_protected(s->patient, true));
	kfree(s->locked);
}

static const struct twin objects_twins[] = {
	TWIN(replaced, NULL, replace_items, use_items, free_items),
	{}
};

const struct twin *const twin_topics[] = { objects_twins, NULL };
