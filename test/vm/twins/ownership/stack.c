// SPDX-License-Identifier: MIT OR GPL-2.0
/* Stack data is private until its address is handed to another context. */
#include <linux/workqueue.h>

#include "../harness.h"

struct local {
	int safe;
};

/* The items tend to share a worker, and so the address of their local. */
struct private_stack {
	spinlock_t lock;
	struct work_struct with_lock, without_lock;
};

static noinline void update_local(struct local *local)
{
	local->safe++;
	barrier_data(local);
}

static noinline void use_local(struct private_stack *holder)
{
	struct local local = {};

	if (holder)
		spin_lock(&holder->lock);
	update_local(&local);
	if (holder)
		spin_unlock(&holder->lock);
}

static void use_local_with_lock(struct work_struct *work)
{
	use_local(container_of(work, struct private_stack, with_lock));
}

static void use_local_without_lock(struct work_struct *work)
{
	use_local(NULL);
}

static int private_setup(struct private_stack *s)
{
	INIT_WORK(&s->with_lock, use_local_with_lock);
	INIT_WORK(&s->without_lock, use_local_without_lock);
	return 0;
}

static void queue_with_lock(struct private_stack *s)
{
	queue_work(system_unbound_wq, &s->with_lock);
}

static void queue_without_lock(struct private_stack *s)
{
	queue_work(system_unbound_wq, &s->without_lock);
}

static void private_teardown(struct private_stack *s)
{
	cancel_work_sync(&s->with_lock);
	cancel_work_sync(&s->without_lock);
}

struct shared_stack {
	spinlock_t lock;
};

struct stack_command {
	struct work_struct work;
	struct shared_stack *owner;
	int racy, safe;
};

static void run_command(struct work_struct *work)
{
	struct stack_command *command = container_of(work, struct stack_command, work);

	locked(command->owner) {
		command->racy++;
		command->safe++;
	}
}

static void send_command(struct shared_stack *s)
{
	struct stack_command command = { .owner = s, .safe = 1 };

	INIT_WORK_ONSTACK(&command.work, run_command);
	schedule_work(&command.work);
	consume(command.racy);
	flush_work(&command.work);
	consume(command.safe);
	destroy_work_on_stack(&command.work);
}

const struct twin stack_twins[] = {
	TWIN(private_stack, private_setup, queue_with_lock, queue_without_lock, private_teardown),
	RARE_TWIN(shared_stack, NULL, NULL, send_command, NULL),
	{}
};
