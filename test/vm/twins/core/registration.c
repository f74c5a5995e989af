// SPDX-License-Identifier: MIT OR GPL-2.0
/* A callback runs only between registering and unregistering. */
#include <linux/fs.h>
#include <linux/miscdevice.h>
#include <linux/module.h>
#include <linux/proc_fs.h>
#include <linux/seq_file.h>

#include "../harness.h"

#define REGISTERED_MS 400

struct proc_user {
	spinlock_t lock;
	int racy, safe;
};

static int show_proc(struct seq_file *file, void *unused)
{
	struct proc_user *s = file->private;

	write_both_locked(s);
	return 0;
}

static void create_then_remove(struct proc_user *s)
{
	struct proc_dir_entry *entry;

	s->safe++;
	entry = proc_create_single_data("twin", 0444, NULL, show_proc, s);
	s->racy++;
	msleep(REGISTERED_MS);
	proc_remove(entry);
	s->safe++;
}

struct misc_user {
	spinlock_t lock;
	struct miscdevice misc;
	int racy, safe;
};

static int open_misc(struct inode *inode, struct file *file)
{
	struct misc_user *s = container_of(file->private_data, struct misc_user, misc);

	write_both_locked(s);
	return 0;
}

static const struct file_operations misc_operations = {
	.owner = THIS_MODULE,
	.open = open_misc,
};

static void register_then_deregister(struct misc_user *s)
{
	s->safe++;
	s->misc.minor = MISC_DYNAMIC_MINOR;
	s->misc.name = "twin";
	s->misc.fops = &misc_operations;
	if (misc_register(&s->misc))
		return;
	msleep(REGISTERED_MS);
	s->racy++;
	misc_deregister(&s->misc);
	s->safe++;
}

const struct twin registration_twins[] = {
	TWIN(proc_user, NULL, create_then_remove, NULL, NULL),
	RARE_TWIN(misc_user, NULL, NULL, register_then_deregister, NULL),
	{}
};
