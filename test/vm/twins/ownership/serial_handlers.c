// SPDX-License-Identifier: MIT OR GPL-2.0
/* One work item, timer or tasklet never runs against itself; two with the same function do. */
#include <linux/interrupt.h>
#include <linux/timer.h>
#include <linux/workqueue.h>

#include "../harness.h"

#define write_with_and_without_lock(s, member) do {	\
	(member)++;					\
	locked(s)					\
		(member)++;				\
} while (0)

struct channel {
	struct two_channels *device;
	struct work_struct work;
	struct timer_list timer;
	struct tasklet_struct tasklet;
	int safe_in_work, safe_in_timer, safe_in_tasklet;
};

struct two_channels {
	spinlock_t lock;
	struct channel channels[2];
	int racy_in_work, racy_in_timer, racy_in_tasklet;
};

static void channel_work(struct work_struct *work)
{
	struct channel *channel = container_of(work, struct channel, work);
	struct two_channels *s = channel->device;

	write_with_and_without_lock(s, channel->safe_in_work);
	write_with_and_without_lock(s, s->racy_in_work);
}

static void channel_timer(struct timer_list *timer)
{
	struct channel *channel = container_of(timer, struct channel, timer);
	struct two_channels *s = channel->device;

	write_with_and_without_lock(s, channel->safe_in_timer);
	write_with_and_without_lock(s, s->racy_in_timer);
}

static void channel_tasklet(struct tasklet_struct *tasklet)
{
	struct channel *channel = from_tasklet(channel, tasklet, tasklet);
	struct two_channels *s = channel->device;

	write_with_and_without_lock(s, channel->safe_in_tasklet);
	write_with_and_without_lock(s, s->racy_in_tasklet);
}

#define for_each_channel(channel, s) \
	for (channel = (s)->channels; channel < (s)->channels + ARRAY_SIZE((s)->channels); channel++)

static int channels_setup(struct two_channels *s)
{
	struct channel *channel;

	for_each_channel(channel, s) {
		channel->device = s;
		INIT_WORK(&channel->work, channel_work);
		timer_setup(&channel->timer, channel_timer, 0);
		tasklet_setup(&channel->tasklet, channel_tasklet);
	}
	return 0;
}

static void kick_channels(struct two_channels *s)
{
	struct channel *channel;

	for_each_channel(channel, s) {
		queue_work(system_unbound_wq, &channel->work);
		mod_timer(&channel->timer, jiffies + 1);
		tasklet_schedule(&channel->tasklet);
		msleep(20);
	}
}

static void channels_teardown(struct two_channels *s)
{
	struct channel *channel;

	for_each_channel(channel, s) {
		cancel_work_sync(&channel->work);
		timer_delete_sync(&channel->timer);
		tasklet_kill(&channel->tasklet);
	}
}

const struct twin serial_handlers_twins[] = {
	TWIN(two_channels, channels_setup, kick_channels, kick_channels, channels_teardown),
	{}
};
