// SPDX-License-Identifier: MIT OR GPL-2.0
/* An SPI controller has one transfer until it finalizes it, and a message until it completes. */
#include <linux/spi/spi.h>

#include "../harness.h"
#include "parent.h"

struct spi_host {
	spinlock_t lock;
	struct parent parent;
	struct spi_controller *controller;
	struct spi_device *device;
	struct work_struct work;
	struct spi_message message;
	struct spi_transfer transfer;
	struct completion message_free;
	u64 data;
	int racy_after_finalize, safe_until_finalized;
	int racy_after_async, safe_before_async;
};

static int host_transfer_one(struct spi_controller *controller, struct spi_device *device,
			     struct spi_transfer *transfer)
{
	struct spi_host *s = spi_controller_get_devdata(controller);

	s->racy_after_finalize++;
	s->safe_until_finalized++;
	schedule_work(&s->work);
	return 1;
}

static void host_finish(struct work_struct *work)
{
	struct spi_host *s = container_of(work, struct spi_host, work);

	locked(s)
		s->safe_until_finalized++;
	spi_finalize_current_transfer(s->controller);
	locked(s)
		s->racy_after_finalize++;
}

static void message_complete(void *context)
{
	struct spi_host *s = context;

	s->racy_after_async++;
	s->safe_before_async++;
	complete(&s->message_free);
}

static int add_controller(struct spi_host *s)
{
	/* So slow that the core waits many seconds for a transfer, as a busy emulator may need. */
	struct spi_board_info board = { .modalias = "twin_chip", .max_speed_hz = 4 };
	int error;

	s->controller = devm_spi_alloc_host(s->parent.dev, 0);
	if (!s->controller)
		return -ENOMEM;
	spi_controller_set_devdata(s->controller, s);
	s->controller->transfer_one = host_transfer_one;
	error = devm_spi_register_controller(s->parent.dev, s->controller);
	if (error)
		return error;
	s->device = spi_new_device(s->controller, &board);
	return s->device ? 0 : -ENODEV;
}

static int host_setup(struct spi_host *s)
{
	int error = parent_add(&s->parent, "twin_spi");

	if (error)
		return error;
	INIT_WORK(&s->work, host_finish);
	init_completion(&s->message_free);
	complete(&s->message_free);
	s->transfer.tx_buf = &s->data;
	s->transfer.len = sizeof(s->data);
	spi_message_init_with_transfers(&s->message, &s->transfer, 1);
	s->message.complete = message_complete;
	s->message.context = s;
	error = add_controller(s);
	if (error)
		parent_remove(&s->parent);
	return error;
}

static void host_teardown(struct spi_host *s)
{
	wait_for_completion(&s->message_free);
	flush_work(&s->work);
	parent_remove(&s->parent);
}

static void send_and_wait(struct spi_host *s)
{
	spi_write(s->device, &s->data, sizeof(s->data));
}

static void send_and_go_on(struct spi_host *s)
{
	wait_for_completion(&s->message_free);
	locked(s)
		s->safe_before_async++;
	if (spi_async(s->device, &s->message))
		complete(&s->message_free);
	locked(s)
		s->racy_after_async++;
}

const struct twin spi_twins[] = {
	TWIN(spi_host, host_setup, send_and_wait, send_and_go_on, host_teardown),
	{}
};
