// SPDX-License-Identifier: MIT OR GPL-2.0
/* The driver's mutex that V4L2 takes around ioctls, and the lock of a control handler. */
#include <linux/file.h>
#include <linux/fs.h>
#include <media/v4l2-ctrls.h>
#include <media/v4l2-dev.h>
#include <media/v4l2-device.h>
#include <media/v4l2-ioctl.h>

#include "../harness.h"

struct camera {
	struct mutex lock;
	struct v4l2_device v4l2;
	struct video_device video;
	struct v4l2_ctrl_handler controls;
	struct v4l2_ctrl *trigger;
	struct file *file;
	int racy_after_unlock, safe_in_ioctl;
	int racy_after_control_unlock, safe_in_control;
};

static int camera_log_status(struct file *file, void *handle)
{
	struct camera *s = video_drvdata(file);

	s->racy_after_unlock++;
	s->safe_in_ioctl++;
	return 0;
}

static int camera_set_control(struct v4l2_ctrl *control)
{
	struct camera *s = container_of(control->handler, struct camera, controls);

	s->racy_after_control_unlock++;
	s->safe_in_control++;
	return 0;
}

static const struct v4l2_ioctl_ops camera_ioctls = { .vidioc_log_status = camera_log_status };
static const struct v4l2_ctrl_ops camera_control_ops = { .s_ctrl = camera_set_control };

/* With no owner, so that the twin's own open file cannot hold off the unloading that closes it. */
static const struct v4l2_file_operations camera_files = {
	.open = v4l2_fh_open,
	.release = v4l2_fh_release,
	.unlocked_ioctl = video_ioctl2,
};

static long put_file(void *file)
{
	__fput_sync(file);
	return 0;
}

/* fput() would leave the release until after the module has gone. Only a kthread may hurry it. */
static void close_now(struct file *file)
{
	work_on_cpu(raw_smp_processor_id(), put_file, file);
}

static void camera_teardown(struct camera *s)
{
	if (!IS_ERR_OR_NULL(s->file))
		close_now(s->file);
	video_unregister_device(&s->video);
	v4l2_ctrl_handler_free(&s->controls);
	v4l2_device_unregister(&s->v4l2);
}

static int camera_setup(struct camera *s)
{
	int error;

	strscpy(s->v4l2.name, "twin_video", sizeof(s->v4l2.name));
	error = v4l2_device_register(NULL, &s->v4l2);
	if (error)
		return error;
	v4l2_ctrl_handler_init(&s->controls, 1);
	s->trigger = v4l2_ctrl_new_std(&s->controls, &camera_control_ops, V4L2_CID_DO_WHITE_BALANCE,
				       0, 0, 0, 0);
	s->video.v4l2_dev = &s->v4l2;
	s->video.fops = &camera_files;
	s->video.ioctl_ops = &camera_ioctls;
	s->video.release = video_device_release_empty;
	s->video.device_caps = V4L2_CAP_VIDEO_CAPTURE;
	s->video.lock = &s->lock;
	video_set_drvdata(&s->video, s);
	error = s->controls.error ?: video_register_device(&s->video, VFL_TYPE_VIDEO, 0);
	if (!error) {
		/* Here, since the threads of newer kernels see no files. */
		s->file = filp_open("/dev/video0", O_RDWR, 0);
		error = PTR_ERR_OR_ZERO(s->file);
	}
	if (error)
		camera_teardown(s);
	return error;
}

/* The guest has no V4L2 program, but this ioctl has no argument, so a thread can issue it. */
static void use_camera(struct camera *s)
{
	s->file->f_op->unlocked_ioctl(s->file, VIDIOC_LOG_STATUS, 0);
	v4l2_ctrl_s_ctrl(s->trigger, 0);
}

static void take_camera_locks(struct camera *s)
{
	scoped_guard(mutex, &s->lock)
		s->safe_in_ioctl++;
	s->racy_after_unlock++;

	v4l2_ctrl_lock(s->trigger);
	s->safe_in_control++;
	v4l2_ctrl_unlock(s->trigger);
	s->racy_after_control_unlock++;
}

const struct twin video_twins[] = {
	RARE_TWIN(camera, camera_setup, take_camera_locks, use_camera, camera_teardown),
	{}
};
