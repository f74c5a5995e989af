// SPDX-License-Identifier: MIT OR GPL-2.0
/* A virtio buffer belongs to whoever got it back last, and a reset ends the queue's interrupts. */
#include <linux/module.h>
#include <linux/scatterlist.h>
#include <linux/virtio.h>
#include <linux/virtio_config.h>
#include <linux/virtio_ids.h>

#include "../harness.h"

struct entropy_buffer {
	int racy_after_add, safe_while_owned;
	u64 data;
};

struct entropy {
	spinlock_t lock;
	struct virtio_driver driver;
	struct virtqueue *queue;
	struct entropy_buffer buffer;
	int racy_before_reset, safe_after_reset;
};

static void entropy_interrupt(struct virtqueue *queue)
{
	struct entropy *s = queue->vdev->priv;

	s->racy_before_reset++;
	s->safe_after_reset++;
}

static void add_buffer(struct entropy *s, struct entropy_buffer *buffer)
{
	struct scatterlist list;

	sg_init_one(&list, &buffer->data, sizeof(buffer->data));
	guard(spinlock_irqsave)(&s->lock);
	if (!virtqueue_add_inbuf(s->queue, &list, 1, buffer, GFP_ATOMIC))
		virtqueue_kick(s->queue);
}

static int entropy_probe(struct virtio_device *device)
{
	struct entropy *s = container_of(device->dev.driver, struct entropy, driver.driver);
	struct virtqueue *queue;

	device->priv = s;
	queue = virtio_find_single_vq(device, entropy_interrupt, "input");
	if (IS_ERR(queue))
		return PTR_ERR(queue);
	s->queue = queue;
	virtio_device_ready(device);
	add_buffer(s, &s->buffer);
	return 0;
}

static void entropy_remove(struct virtio_device *device)
{
	struct entropy *s = device->priv;

	virtio_reset_device(device);
	locked(s)
		s->safe_after_reset++;
	virtqueue_detach_unused_buf(s->queue);
	device->config->del_vqs(device);
}

static void entropy_teardown(struct entropy *s)
{
	unregister_virtio_driver(&s->driver);
}

static int entropy_setup(struct entropy *s)
{
	static const struct virtio_device_id ids[] = { { VIRTIO_ID_RNG, VIRTIO_DEV_ANY_ID }, {} };
	int error;

	s->driver.driver.name = "twin_entropy";
	s->driver.id_table = ids;
	s->driver.probe = entropy_probe;
	s->driver.remove = entropy_remove;
	error = register_virtio_driver(&s->driver);
	if (error || s->queue)
		return error;
	entropy_teardown(s);
	return -ENODEV;
}

/* Both threads poll, so only the queue carries the one buffer from one to the other. */
static void recycle_buffer(struct entropy *s)
{
	struct entropy_buffer *buffer;
	unsigned int length;

	locked(s) {
		s->racy_before_reset++;
		buffer = virtqueue_get_buf(s->queue, &length);
		if (!buffer)
			return;
		buffer->racy_after_add++;
		buffer->safe_while_owned++;
	}
	buffer->safe_while_owned++;
	add_buffer(s, buffer);
	buffer->racy_after_add++;
}

const struct twin virtio_twins[] = {
	TWIN(entropy, entropy_setup, recycle_buffer, recycle_buffer, entropy_teardown),
	{}
};
