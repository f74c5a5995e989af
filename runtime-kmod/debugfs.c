// SPDX-License-Identifier: MIT OR GPL-2.0
#include <linux/debugfs.h>
#include <linux/module.h>
#include <linux/seq_file.h>
#include <linux/uaccess.h>

#include "common/arena.h"
#include "debugfs.h"
#include "hooks/feedback.h"
#include "hooks/trials.h"
#include "log/totals.h"
#include "log/writer.h"

static struct dentry *directory;

static int counters_show(struct seq_file *file, void *unused)
{
	int counter;

	for (counter = 0; counter < LG_COUNTERS; counter++)
		seq_printf(file, "%s %lu\n", lg_counter_name(counter), lg_counter_total(counter));
	seq_printf(file, "memory_bytes %zu\n", lg_arena_used());
	return 0;
}
DEFINE_SHOW_ATTRIBUTE(counters);

/* Takes one line: a finding's number and its two sites. Writers come back with the rest. */
static ssize_t confirm_write(struct file *file, const char __user *from, size_t size,
			     loff_t *position)
{
	char line[LOCKGAP_PLAN_LINE_BYTES + 1] = "";
	u32 finding, site, other_site;
	int error;

	if (copy_from_user(line, from, min_t(size_t, size, LOCKGAP_PLAN_LINE_BYTES)))
		return -EFAULT;
	if (sscanf(line, "%u %u %u", &finding, &site, &other_site) != 3)
		return -EINVAL;
	error = lg_trials_plan(site, other_site);
	return error ?: min_t(size_t, size, strchrnul(line, '\n') - line + 1);
}

static const struct file_operations confirm_fops = {
	.owner = THIS_MODULE,
	.write = confirm_write,
};

static ssize_t feedback_read(struct file *file, char __user *to, size_t size, loff_t *position)
{
	static DEFINE_MUTEX(reader);
	ssize_t taken;

	mutex_lock(&reader);
	taken = lg_feedback_take(to, size);
	mutex_unlock(&reader);
	return taken;
}

static const struct file_operations feedback_fops = {
	.owner = THIS_MODULE,
	.read = feedback_read,
};

/* For a driver that cannot be unloaded, and so keeps the runtime loaded too. */
static ssize_t close_write(struct file *file, const char __user *from, size_t size,
			   loff_t *position)
{
	lg_writer_close();
	return size;
}

static const struct file_operations close_fops = {
	.owner = THIS_MODULE,
	.write = close_write,
};

void lg_debugfs_start(void)
{
	directory = debugfs_create_dir("lockgap", NULL);
	debugfs_create_file("counters", 0444, directory, NULL, &counters_fops);
	debugfs_create_file("confirm", 0200, directory, NULL, &confirm_fops);
	debugfs_create_file("feedback", 0400, directory, NULL, &feedback_fops);
	debugfs_create_file("close", 0200, directory, NULL, &close_fops);
}

void lg_debugfs_stop(void)
{
	debugfs_remove_recursive(directory);
}
