// SPDX-License-Identifier: MIT OR GPL-2.0
/* Races that hardly ever happen, though nothing prevents them. */
#include <linux/workqueue.h>

#include "../harness.h"

/* Only the clock keeps the sides apart, and the lock changes hands between their accesses. */
struct taking_turns {
	spinlock_t lock;
	int racy, safe;
};

static unsigned int quarter_of_second(void)
{
	return jiffies % HZ * 4 / HZ;
}

static void early_turn(struct taking_turns *s)
{
	if (quarter_of_second() != 0)
		return;
	locked(s)
		s->safe++;
	s->racy++;
	locked(s)
		s->safe++;
}

static void late_turn(struct taking_turns *s)
{
	if (quarter_of_second() != 2)
		return;
	locked(s) {
		s->racy++;
		s->safe++;
	}
}

/* An idle worker takes both items in turn, but a busy system would run them side by side. */
struct shared_worker {
	spinlock_t lock;
	struct work_struct careful, careless;
	int racy, safe;
};

static void careful_work(struct work_struct *work)
{
	struct shared_worker *s = container_of(work, struct shared_worker, careful);

	locked(s) {
		s->racy++;
		s->safe++;
	}
}

static void careless_work(struct work_struct *work)
{
	struct shared_worker *s = container_of(work, struct shared_worker, careless);

	s->racy++;
	locked(s)
		s->safe++;
}

static int shared_worker_setup(struct shared_worker *s)
{
	INIT_WORK(&s->careful, careful_work);
	INIT_WORK(&s->careless, careless_work);
	return 0;
}

static void queue_one_then_other(struct shared_worker *s)
{
	queue_work(system_unbound_wq, &s->careful);
	msleep(50);
	queue_work(system_unbound_wq, &s->careless);
}

static void shared_worker_teardown(struct shared_worker *s)
{
	cancel_work_sync(&s->careful);
	cancel_work_sync(&s->careless);
}

/* Hot enough to be sampled. One branch, and one other thread, come only once a second. */
struct hot_path {
	spinlock_t lock;
	unsigned long next_rare_branch;
	int racy_in_rare_branch, safe_in_rare_branch;
	int racy_against_hot, safe_against_hot;
};

static int hot_path_setup(struct hot_path *s)
{
	s->next_rare_branch = jiffies + 2 * HZ;
	return 0;
}

static noinline void hot_function(struct hot_path *s, bool is_last)
{
	locked(s) {
		s->racy_against_hot++;
		s->safe_against_hot++;
	}
	if (is_last && time_after(jiffies, s->next_rare_branch)) {
		s->next_rare_branch = jiffies + HZ;
		s->racy_in_rare_branch++;
		locked(s)
			s->safe_in_rare_branch++;
	}
}

static void run_hot(struct hot_path *s)
{
	int left;

	for (left = 1000; left; left--)
		hot_function(s, left == 1);
}

static void run_cold(struct hot_path *s)
{
	consume(s->racy_against_hot);
	locked(s) {
		consume(s->safe_against_hot);
		consume(s->racy_in_rare_branch);
		consume(s->safe_in_rare_branch);
	}
}

const struct twin prediction_twins[] = {
	TWIN(taking_turns, NULL, early_turn, late_turn, NULL),
	RARE_TWIN(shared_worker, shared_worker_setup, NULL, queue_one_then_other,
		  shared_worker_teardown),
	RARE_TWIN(hot_path, hot_path_setup, run_hot, run_cold, NULL),
	{}
};
