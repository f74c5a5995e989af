// SPDX-License-Identifier: MIT OR GPL-2.0
/* Starting and stopping a thread, completions and wait queues. */
#include <linux/completion.h>
#include <linux/kthread.h>
#include <linux/wait.h>

#include "../harness.h"

struct child_thread {
	spinlock_t lock;
	int racy, safe;
};

static int child_main(void *data)
{
	struct child_thread *s = data;

	while (!kthread_should_stop()) {
		write_both_locked(s);
		msleep(20);
	}
	return 0;
}

static void start_and_stop_child(struct child_thread *s)
{
	struct task_struct *child;

	s->safe++;
	child = kthread_run(child_main, s, "twin_child");
	if (IS_ERR(child))
		return;
	msleep(50);
	s->racy++;
	kthread_stop(child);
	s->safe++;
}

struct completed {
	spinlock_t lock;
	struct completion request, reply;
	int racy, safe;
};

static int completed_setup(struct completed *s)
{
	init_completion(&s->request);
	init_completion(&s->reply);
	complete(&s->reply);
	return 0;
}

static void serve_request(struct completed *s)
{
	if (!wait_for_completion_timeout(&s->request, HZ / 10))
		return;
	write_both_locked(s);
	complete(&s->reply);
}

static void send_request(struct completed *s)
{
	if (!try_wait_for_completion(&s->reply))
		return;
	s->safe++;
	complete(&s->request);
	s->racy++;
}

/* A wait that timed out has waited for nothing. */
struct timed_out {
	spinlock_t lock;
	struct completion done;
	struct timer_list device;
	int racy, safe;
};

static void finish_late(struct timer_list *timer)
{
	struct timed_out *s = container_of(timer, struct timed_out, device);

	write_both_locked(s);
	complete(&s->done);
}

static int timed_out_setup(struct timed_out *s)
{
	init_completion(&s->done);
	timer_setup(&s->device, finish_late, 0);
	return 0;
}

static void wait_impatiently(struct timed_out *s)
{
	mod_timer(&s->device, jiffies + HZ / 10);
	if (!wait_for_completion_timeout(&s->done, 1)) {
		s->racy++;
		wait_for_completion(&s->done);
	}
	s->safe++;
}

static void timed_out_teardown(struct timed_out *s)
{
	timer_delete_sync(&s->device);
}

struct waited_for {
	spinlock_t lock;
	wait_queue_head_t queue;
	bool is_requested;
	int racy, safe;
};

static int waited_for_setup(struct waited_for *s)
{
	init_waitqueue_head(&s->queue);
	return 0;
}

static bool is_requested(struct waited_for *s)
{
	guard(spinlock_irqsave)(&s->lock);
	return s->is_requested;
}

static void wait_then_serve(struct waited_for *s)
{
	if (!wait_event_timeout(s->queue, is_requested(s), HZ / 5))
		return;
	locked(s) {
		s->racy++;
		s->safe++;
		s->is_requested = false;
	}
	wake_up(&s->queue);
}

static void wait_then_request(struct waited_for *s)
{
	if (!wait_event_timeout(s->queue, !is_requested(s), HZ / 5))
		return;
	s->safe++;
	locked(s)
		s->is_requested = true;
	wake_up(&s->queue);
	s->racy++;
}

const struct twin threads_twins[] = {
	RARE_TWIN(child_thread, NULL, NULL, start_and_stop_child, NULL),
	TWIN(completed, completed_setup, serve_request, send_request, NULL),
	RARE_TWIN(timed_out, timed_out_setup, NULL, wait_impatiently, timed_out_teardown),
	TWIN(waited_for, waited_for_setup, wait_then_serve, wait_then_request, NULL),
	{}
};
