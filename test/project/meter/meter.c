// SPDX-License-Identifier: MIT OR GPL-2.0
/*
 * The worked example of docs/ci.md. Two functions forget the lock: meter_clear(), which the
 * workload calls, and meter_calibrate(), which it does not. Half of the functions take the lock,
 * which is too few for `--threshold 0.6` until a run has shown the race.
 */
#include <linux/delay.h>
#include <linux/kthread.h>
#include <linux/module.h>

struct meter {
	spinlock_t lock;
	long level;
	struct task_struct *sampler;
};

static struct meter meter = { .lock = __SPIN_LOCK_UNLOCKED(meter.lock) };

static int meter_sample(void *data)
{
	struct meter *m = data;

	while (!kthread_should_stop()) {
		spin_lock(&m->lock);
		if (m->level < 1000)
			m->level = m->level * 2 + 1;
		spin_unlock(&m->lock);
		usleep_range(500, 1000);
	}
	return 0;
}

static int meter_read(char *buffer, const struct kernel_param *param)
{
	struct meter *m = param->arg;
	long level;

	spin_lock(&m->lock);
	level = m->level;
	spin_unlock(&m->lock);
	return sprintf(buffer, "<b>%ld</b> & </script>\n", level);
}

static int meter_clear(const char *value, const struct kernel_param *param)
{
	struct meter *m = param->arg;

	pr_debug("</pre><img src=x> & \"cleared\"\n");
	m->level = 0;
	return 0;
}

static int meter_calibrate(const char *value, const struct kernel_param *param)
{
	struct meter *m = param->arg;

	m->level = strlen(value);
	return 0;
}

static const struct kernel_param_ops reading_ops = { .get = meter_read };
static const struct kernel_param_ops clear_ops = { .set = meter_clear };
static const struct kernel_param_ops calibrate_ops = { .set = meter_calibrate };
module_param_cb(reading, &reading_ops, &meter, 0400);
module_param_cb(clear, &clear_ops, &meter, 0200);
module_param_cb(calibrate, &calibrate_ops, &meter, 0200);

static int __init meter_init(void)
{
	meter.sampler = kthread_run(meter_sample, &meter, "meter");
	return PTR_ERR_OR_ZERO(meter.sampler);
}
module_init(meter_init);

static void __exit meter_exit(void)
{
	kthread_stop(meter.sampler);
}
module_exit(meter_exit);

MODULE_DESCRIPTION("A meter with two races");
MODULE_LICENSE("Dual MIT/GPL");
