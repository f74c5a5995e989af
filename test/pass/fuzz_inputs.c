// FUZZ
#include <linux/files.h>
#include <linux/kernel.h>

void act(int what);

struct request_head { unsigned short version; char tag[6]; };
struct long_request { struct request_head head; unsigned int magic, limits[3]; void *data; };

static long take(const void *from)
{
	struct long_request request;

	if (copy_from_user(&request, from, sizeof(request)) || request.magic != 0xc0ffee)
		return -1;
	act(1);
	return 0;
}

/* The number is followed into a helper, and each has the constants of its own case alone. */
// SITES: ioctl 1 in more 4242
// SITES: ioctl 1075866370 in serve long_request head.version@0:2 head.tag@2:6:text magic@8:4 limits[0]@12:4 limits[1]@16:4 data@24:8:pointer 12648430
static long more(unsigned int number, unsigned long argument)
{
	if (number == 1 && argument == 4242)
		act(2);
	return 0;
}

static long serve(struct file *file, unsigned int number, unsigned long argument)
{
	switch (number) {
	case 0x40206b02:
		return take((void *)argument);
	}
	return more(number, argument);
}

/* A table of numbers and handlers, as DRM has. */
// SITES: ioctl 3221515011 in by_table 99
static void by_table(int value)
{
	if (value == 99)
		act(3);
}
const struct { unsigned int number; void (*handler)(int); } table[] = { { 0xc0046b03, by_table } };

static long pace_store(const char *text)
{
	static const char *const paces[] = { "slow", "fast" };

	for (int i = 0; i < 2; i++) {
		if (sysfs_streq(text, paces[i]))
			act(i);
	}
	_printk("no keyword");
	return 0;
}
const struct device_attribute pace = { { "pace", 0600 }, pace_store };

static long poke(struct file *file, const char *text, unsigned long size)
{
	return sscanf(text, "poke %d", NULL);
}
const struct file_operations operations = { .unlocked_ioctl = serve };
static const struct file_operations poking = { .write = poke };

// SITES: attribute pace fast slow
// SITES: attribute poker poke %d
// SITES: fault take:copy_from_user#1
void create(void)
{
	debugfs_create_file("poker", &poking);
}
