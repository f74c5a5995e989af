/* What a driver takes its inputs through, and some calls that may fail. */
struct file;
struct completion;

struct file_operations {
	long (*unlocked_ioctl)(struct file *file, unsigned int number, unsigned long argument);
	long (*write)(struct file *file, const char *text, unsigned long size);
};

struct attribute { const char *name; unsigned short mode; };
struct device_attribute { struct attribute attr; long (*store)(const char *text); };

unsigned long copy_from_user(void *to, const void *from, unsigned long size);
_Bool sysfs_streq(const char *a, const char *b);
int sscanf(const char *text, const char *format, ...);
void debugfs_create_file(const char *name, const struct file_operations *operations);
void *kzalloc(unsigned long size, unsigned int flags);
unsigned long kmalloc_size_roundup(unsigned long size);
void *mempool_alloc(void *pool, unsigned int flags);
unsigned long wait_for_completion_timeout(struct completion *completion, unsigned long timeout);
int request_irq(unsigned int irq, void *handler);
