// SPDX-License-Identifier: MIT OR GPL-2.0
/*
 * Pushes the runtime past one of its limits, named by a word written to /proc/faulty.
 *
 * A peer thread keeps touching every field. Only `racy` has a race, and only after the word
 * "race". So has `racy_once`, between the words "begin" and "end". The others are safe by a lock
 * or a hand-over that lies beyond the limit, so a runtime that carried on as if it had seen
 * everything would report them.
 */
#include <linux/completion.h>
#include <linux/delay.h>
#include <linux/kthread.h>
#include <linux/module.h>
#include <linux/proc_fs.h>
#include <linux/stop_machine.h>
#include <linux/uaccess.h>

#define ROUNDS 5
#define PAUSE_MS 20
/* The runtime follows 32 calls and 48 locks. The rest outgrow what memory_mb=2 gives. */
#define CALLS 40
#define OUTER_LOCKS 48
#define TASKS 150
#define TREE_HEIGHT 13
#define NAP_HEIGHT 8

struct shared {
	spinlock_t lock, peers_lock, outer[OUTER_LOCKS];
	unsigned long token;
	struct completion request, reply, finished;
	struct mutex one_request;
	long racy, racy_once, safe_by_lock, safe_by_token, safe_by_hand_over;
};

static struct shared shared;
static struct task_struct *peer;

static void take_token(void)
{
	while (test_and_set_bit_lock(0, &shared.token))
		msleep(1);
}

static void give_token(void)
{
	clear_bit_unlock(0, &shared.token);
}

static int run_peer(void *unused)
{
	while (!kthread_should_stop()) {
		spin_lock(&shared.lock);
		shared.racy++;
		shared.safe_by_lock++;
		spin_unlock(&shared.lock);

		take_token();
		shared.safe_by_token++;
		give_token();

		if (wait_for_completion_timeout(&shared.request, msecs_to_jiffies(PAUSE_MS))) {
			spin_lock(&shared.peers_lock);
			shared.safe_by_hand_over++;
			spin_unlock(&shared.peers_lock);
			complete(&shared.reply);
		}
	}
	return 0;
}

static noinline void count_under_lock(void)
{
	spin_lock(&shared.lock);
	shared.safe_by_lock++;
	spin_unlock(&shared.lock);
}

/* Returns only if the peer still runs. */
static noinline void ask_peer(void)
{
	complete(&shared.request);
	wait_for_completion(&shared.reply);
}

static void hand_over(void)
{
	mutex_lock(&shared.one_request);
	shared.safe_by_hand_over++;
	ask_peer();
	shared.safe_by_hand_over++;
	mutex_unlock(&shared.one_request);
}

static void behave(void)
{
	count_under_lock();
	hand_over();
}

static void race(void)
{
	shared.racy++;
}

/* Returns with the lock held. */
static noinline void descend(unsigned int calls)
{
	if (calls) {
		descend(calls - 1);
		shared.safe_by_lock++;
	} else {
		ask_peer();
		spin_lock(&shared.lock);
	}
}

static void nest_calls(void)
{
	mutex_lock(&shared.one_request);
	shared.safe_by_hand_over++;
	descend(CALLS);
	spin_unlock(&shared.lock);
	shared.safe_by_hand_over++;
	mutex_unlock(&shared.one_request);
}

static void take_outer_locks(void)
{
	unsigned int i;

	for (i = 0; i < OUTER_LOCKS; i++)
		spin_lock_nested(&shared.outer[i], i);
}

static void release_outer_locks(void)
{
	unsigned int i;

	for (i = OUTER_LOCKS; i--;)
		spin_unlock(&shared.outer[i]);
}

static void nest_locks(void)
{
	take_outer_locks();
	count_under_lock();
	release_outer_locks();
}

static void nest_locks_in_token(void)
{
	take_token();
	take_outer_locks();
	shared.safe_by_token++;
	release_outer_locks();
	give_token();
}

/* Each node of the tree is a call path of its own. Naps let the recorder keep up. */
static noinline void branch(unsigned int height, bool may_sleep)
{
	if (height) {
		branch(height - 1, may_sleep);
		branch(height - 1, may_sleep);
	}
	count_under_lock();
	if (may_sleep && height == NAP_HEIGHT)
		msleep(PAUSE_MS);
}

static void fill_table(void)
{
	branch(TREE_HEIGHT, true);
}

static int branch_alone(void *unused)
{
	branch(TREE_HEIGHT, false);
	return 0;
}

/* The recorder cannot run meanwhile, so a hook that waited for room would never return. */
static void fill_queue(void)
{
	stop_machine(branch_alone, NULL, NULL);
}

static int join_crowd(void *unused)
{
	behave();
	complete(&shared.finished);
	while (!kthread_should_stop())
		schedule_timeout_interruptible(HZ);
	return 0;
}

static void gather_crowd(void)
{
	static struct task_struct *crowd[TASKS];
	unsigned int count;

	for (count = 0; count < TASKS; count++) {
		crowd[count] = kthread_run(join_crowd, NULL, "crowd");
		if (WARN_ON(IS_ERR(crowd[count])))
			break;
		wait_for_completion(&shared.finished);
		hand_over();
	}
	while (count--)
		kthread_stop(crowd[count]);
}

static struct task_struct *bystander;
static bool is_time_to_end;

/* It synchronises with nobody, so another context's overflow must not order it. */
static int stand_by(void *unused)
{
	while (!data_race(is_time_to_end))
		msleep(PAUSE_MS);
	shared.racy_once++;
	while (!kthread_should_stop())
		schedule_timeout_interruptible(HZ);
	return 0;
}

static void begin_race(void)
{
	bystander = kthread_run(stand_by, NULL, "bystander");
	spin_lock(&shared.peers_lock);
	shared.racy_once++;
	spin_unlock(&shared.peers_lock);
}

static void end_race(void)
{
	data_race(is_time_to_end = true);
	msleep(PAUSE_MS);
	if (!WARN_ON(IS_ERR_OR_NULL(bystander)))
		kthread_stop(bystander);
}

static const struct action {
	const char *word;
	void (*run)(void);
	unsigned int rounds;
} actions[] = {
	{ "behave", behave, ROUNDS },
	{ "race", race, ROUNDS },
	{ "begin", begin_race, 1 },
	{ "end", end_race, 1 },
	{ "calls", nest_calls, ROUNDS },
	{ "locks", nest_locks, ROUNDS },
	{ "token", nest_locks_in_token, ROUNDS },
	{ "table", fill_table, 1 },
	{ "queue", fill_queue, 1 },
	{ "tasks", gather_crowd, 1 },
};

static ssize_t faulty_write(struct file *file, const char __user *from, size_t size, loff_t *at)
{
	const struct action *action;
	char word[16] = "";
	unsigned int round;

	if (copy_from_user(word, from, min(size, sizeof(word) - 1)))
		return -EFAULT;
	for (action = actions; action < actions + ARRAY_SIZE(actions); action++) {
		if (!sysfs_streq(word, action->word))
			continue;
		for (round = 0; round < action->rounds; round++) {
			action->run();
			msleep(PAUSE_MS);
		}
		return size;
	}
	return -EINVAL;
}

static const struct proc_ops faulty_ops = { .proc_write = faulty_write };

static int __init faulty_init(void)
{
	unsigned int i;

	spin_lock_init(&shared.lock);
	spin_lock_init(&shared.peers_lock);
	for (i = 0; i < OUTER_LOCKS; i++)
		spin_lock_init(&shared.outer[i]);
	init_completion(&shared.request);
	init_completion(&shared.reply);
	init_completion(&shared.finished);
	mutex_init(&shared.one_request);

	peer = kthread_run(run_peer, NULL, "peer");
	if (IS_ERR(peer))
		return PTR_ERR(peer);
	if (proc_create("faulty", 0200, NULL, &faulty_ops))
		return 0;
	kthread_stop(peer);
	return -ENOMEM;
}
module_init(faulty_init);

static void __exit faulty_exit(void)
{
	remove_proc_entry("faulty", NULL);
	kthread_stop(peer);
}
module_exit(faulty_exit);

MODULE_DESCRIPTION("Exceeds the runtime's limits on request");
MODULE_LICENSE("Dual MIT/GPL");
