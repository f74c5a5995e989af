// SPDX-License-Identifier: MIT OR GPL-2.0
/* A videobuf2 buffer is the driver's from being queued until vb2_buffer_done(). */
#include <media/videobuf2-v4l2.h>
#include <media/videobuf2-vmalloc.h>

#include "../harness.h"

#define CAPTURE V4L2_BUF_TYPE_VIDEO_CAPTURE

struct frame {
	struct vb2_v4l2_buffer base;
	int racy_after_done, safe_while_owned;
};

struct grabber {
	struct mutex lock;
	struct vb2_queue queue;
	struct work_struct work;
	struct frame *safe_frame;
	int racy_after_unlock, safe_under_queue_lock;
};

static struct frame *frame_of(struct vb2_buffer *buffer)
{
	return container_of(buffer, struct frame, base.vb2_buf);
}

static int grabber_queue_setup(struct vb2_queue *queue, unsigned int *buffers, unsigned int *planes,
			       unsigned int sizes[], struct device *allocators[])
{
	*planes = 1;
	sizes[0] = PAGE_SIZE;
	return 0;
}

static void grabber_queue(struct vb2_buffer *buffer)
{
	struct grabber *s = vb2_get_drv_priv(buffer->vb2_queue);

	s->racy_after_unlock++;
	s->safe_under_queue_lock++;
	s->safe_frame = frame_of(buffer);
	schedule_work(&s->work);
}

static void grabber_fill(struct work_struct *work)
{
	struct frame *frame = container_of(work, struct grabber, work)->safe_frame;

	frame->safe_while_owned++;
	vb2_buffer_done(&frame->base.vb2_buf, VB2_BUF_STATE_DONE);
	frame->racy_after_done++;
}

static void grabber_finish(struct vb2_buffer *buffer)
{
	frame_of(buffer)->racy_after_done++;
	frame_of(buffer)->safe_while_owned++;
}

static void grabber_stop(struct vb2_queue *queue)
{
	struct grabber *s = vb2_get_drv_priv(queue);

	flush_work(&s->work);
}

static const struct vb2_ops grabber_ops = {
	.queue_setup = grabber_queue_setup,
	.buf_queue = grabber_queue,
	.buf_finish = grabber_finish,
	.stop_streaming = grabber_stop,
};

static int grabber_setup(struct grabber *s)
{
	struct v4l2_requestbuffers one = { .count = 1, .type = CAPTURE, .memory = V4L2_MEMORY_MMAP };
	struct v4l2_buffer buffer = { .type = CAPTURE, .memory = V4L2_MEMORY_MMAP };
	struct vb2_queue *queue = &s->queue;
	int error;

	INIT_WORK(&s->work, grabber_fill);
	queue->type = CAPTURE;
	queue->io_modes = VB2_MMAP;
	queue->timestamp_flags = V4L2_BUF_FLAG_TIMESTAMP_MONOTONIC;
	queue->buf_struct_size = sizeof(struct frame);
	queue->ops = &grabber_ops;
	queue->mem_ops = &vb2_vmalloc_memops;
	queue->lock = &s->lock;
	queue->drv_priv = s;
	error = vb2_queue_init(queue);
	if (error)
		return error;
	mutex_lock(&s->lock);
	error = vb2_reqbufs(queue, &one) ?: vb2_qbuf(queue, NULL, &buffer) ?:
		vb2_streamon(queue, CAPTURE);
	if (error)
		vb2_queue_release(queue);
	mutex_unlock(&s->lock);
	return error;
}

static void grabber_teardown(struct grabber *s)
{
	guard(mutex)(&s->lock);
	vb2_queue_release(&s->queue);
}

static void requeue_frame(struct grabber *s)
{
	struct v4l2_buffer buffer = { .type = CAPTURE, .memory = V4L2_MEMORY_MMAP };

	guard(mutex)(&s->lock);
	if (!vb2_dqbuf(&s->queue, &buffer, true))
		vb2_qbuf(&s->queue, NULL, &buffer);
}

static void take_queue_lock(struct grabber *s)
{
	scoped_guard(mutex, &s->lock)
		s->safe_under_queue_lock++;
	s->racy_after_unlock++;
}

const struct twin videobuf_twins[] = {
	TWIN(grabber, grabber_setup, requeue_frame, take_queue_lock, grabber_teardown),
	{}
};
