// SPDX-License-Identifier: MIT OR GPL-2.0
#define pr_fmt(fmt) "lockgap: " fmt

#include <linux/crc32.h>
#include <linux/freezer.h>
#include <linux/fs.h>
#include <linux/kthread.h>
#include <linux/module.h>
#include <linux/random.h>
#include <linux/suspend.h>
#include <linux/utsname.h>

#include "../common/arena.h"
#include "../common/records.h"
#include "../hooks/observed.h"
#include "totals.h"
#include "writer.h"

#define MAX_PAYLOAD (LOCKGAP_MAX_CHUNK_BYTES - sizeof(struct lockgap_chunk_header) - \
		     sizeof(struct lockgap_chunk_trailer))
/* What is older than this survives a panic. */
#define FLUSH_INTERVAL (HZ / 4)

static char *log_path = "/var/log/lockgap.log";
module_param_named(log, log_path, charp, 0444);
MODULE_PARM_DESC(log, "File or block device to write the log to");

struct chunk {
	struct lockgap_chunk_header header;
	u8 payload[];
};

struct place {
	loff_t offset;
	u32 sequence;
};

static struct task_struct *writer;
static DECLARE_WAIT_QUEUE_HEAD(news);
static bool has_news;
/* Guards all below. */
static DEFINE_MUTEX(log_lock);
static struct file *log_file;
static loff_t log_end;
static u32 sequence, salt;
static bool unsynced, failed, is_suspended, is_closed;
static struct place last_counters;
static struct chunk *records, *text;
static unsigned long started, flushed, counted, dropped_when_counted;

static void note_failure(long error)
{
	pr_notice_once("cannot write to %s (%ld); the log will be incomplete\n", log_path, error);
	lg_count(LG_DROPPED_WRITE_FAILED);
	failed = true;
}

static bool append(const void *bytes, size_t size)
{
	loff_t position = log_end;
	ssize_t written = kernel_write(log_file, bytes, size, &position);

	if (written != size) {
		note_failure(written < 0 ? written : -ENOSPC);
		return false;
	}
	log_end = position;
	unsynced = true;
	return true;
}

/* A write only reaches the page cache, so this is where a failing disk shows. */
static void sync_log(void)
{
	int error = vfs_fsync(log_file, 1);

	/* -EINVAL comes from what has no cache, such as a pipe. */
	if (error && error != -EINVAL)
		note_failure(error);
	unsynced = false;
}

/* Frames the payload, and returns the size of the whole chunk. */
static size_t seal(struct chunk *chunk, enum lockgap_chunk_kind kind, u32 number)
{
	size_t size = sizeof(chunk->header) + chunk->header.size;
	struct lockgap_chunk_trailer trailer = { .end = LOCKGAP_CHUNK_END };

	chunk->header.begin = LOCKGAP_CHUNK_BEGIN;
	chunk->header.kind = kind;
	chunk->header.sequence = number;
	trailer.crc32 = ~crc32_le(~salt, (const u8 *)chunk, size);
	memcpy(chunk->payload + chunk->header.size, &trailer, sizeof(trailer));
	return size + sizeof(trailer);
}

/* The sequence number advances even if the write fails, so that the gap shows. */
static bool write_chunk(struct chunk *chunk, enum lockgap_chunk_kind kind)
{
	bool written = append(chunk, seal(chunk, kind, sequence++));

	chunk->header.size = 0;
	return written;
}

static __printf(2, 3) void add_property(const char *name, const char *format, ...)
{
	char *start = (char *)text->payload, *at = start + text->header.size;
	va_list arguments;

	at += scnprintf(at, NAME_MAX, "%s", name) + 1;
	va_start(arguments, format);
	at += vscnprintf(at, PATH_MAX, format, arguments) + 1;
	va_end(arguments);
	text->header.size = at - start;
}

void lg_write_module(const char *name, const char *directory, u64 build_id, u32 first_site)
{
	mutex_lock(&log_lock);
	if (is_closed)
		goto unlock;
	add_property("name", "%s", name);
	add_property("directory", "%s", directory);
	add_property("build_id", "%016llx", build_id);
	add_property("first_site", "%u", first_site);
	add_property("kernel", "%s", init_utsname()->release);
	write_chunk(text, LOCKGAP_CHUNK_MODULE);
	/* A driver that panics in its first instruction is still named. */
	sync_log();
unlock:
	mutex_unlock(&log_lock);
}

/* Of a fixed width, so that one chunk of counters can take the place of another. */
static void add_counter(const char *name, unsigned long value)
{
	add_property(name, "%020lu", value);
}

static void add_counters(void)
{
	int counter;

	for (counter = 0; counter < LG_COUNTERS; counter++)
		add_counter(lg_counter_name(counter), lg_counter_total(counter));
	add_counter("recorded_ms", jiffies_to_msecs(jiffies - started));
	add_counter("memory_bytes", lg_arena_used());
	add_counter("observing", lg_observing);
}

static void write_counters(void)
{
	struct place place = { log_end, sequence };

	counted = jiffies;
	dropped_when_counted = lg_dropped_total();
	add_counters();
	if (write_chunk(text, LOCKGAP_CHUNK_COUNTERS))
		last_counters = place;
}

/* A full disk takes no new chunk, so the counters that report the loss replace the last ones. */
static void overwrite_counters(void)
{
	loff_t position = last_counters.offset;

	if (!position)
		return;
	add_counters();
	kernel_write(log_file, text, seal(text, LOCKGAP_CHUNK_COUNTERS, last_counters.sequence),
		     &position);
	text->header.size = 0;
	unsynced = true;
}

/* Rarer and rarer, so that the log does not grow with the length of the run. */
static unsigned long next_counters(void)
{
	return counted + HZ / 2 + (counted - started) / 4;
}

static bool counters_are_due(void)
{
	return time_after_eq(jiffies, next_counters()) ||
	       (!dropped_when_counted && lg_dropped_total());
}

/* Names the symbols among @count records, and takes them out. Returns how many are left. */
static size_t write_symbols(struct lockgap_record *first, size_t count)
{
	struct lockgap_record *record, *kept = first;
	char id[sizeof("4294967295")];

	for (record = first; record < first + count; record++) {
		if (record->kind != LOCKGAP_RECORD_SYMBOL) {
			*kept++ = *record;
			continue;
		}
		snprintf(id, sizeof(id), "%u", record->id);
		add_property(id, "%ps", (void *)record->key);
		if (text->header.size > MAX_PAYLOAD / 2)
			write_chunk(text, LOCKGAP_CHUNK_SYMBOLS);
	}
	if (text->header.size)
		write_chunk(text, LOCKGAP_CHUNK_SYMBOLS);
	return kept - first;
}

/* Records wait in the buffer until it is full or a flush is due. */
static void collect(void)
{
	struct lockgap_record *buffer = (struct lockgap_record *)records->payload;
	const size_t capacity = MAX_PAYLOAD / sizeof(*buffer);

	for (;;) {
		size_t count = records->header.size / sizeof(*buffer);
		size_t drained = lg_records_drain(buffer + count, capacity - count);

		records->header.size += write_symbols(buffer + count, drained) * sizeof(*buffer);
		if (count + drained < capacity)
			return;
		write_chunk(records, LOCKGAP_CHUNK_RECORDS);
		cond_resched();
	}
}

static void flush(bool closing)
{
	if (records->header.size)
		write_chunk(records, LOCKGAP_CHUNK_RECORDS);
	if (closing || counters_are_due())
		write_counters();
	if (closing)
		write_chunk(text, LOCKGAP_CHUNK_CLOSE);
	if (failed)
		overwrite_counters();
	failed = false;
	if (unsynced)
		sync_log();
	flushed = jiffies;
}

/* Returns how long there is nothing to do, unless there is news. */
static long write_what_is_due(void)
{
	unsigned long next_flush = flushed + FLUSH_INTERVAL;

	if (is_suspended || is_closed)
		return MAX_SCHEDULE_TIMEOUT;
	collect();
	if (time_before(jiffies, next_flush))
		return max_t(long, next_flush - jiffies, 1);
	flush(false);
	return max_t(long, next_counters() - jiffies, 1);
}

static int keep_writing(void *unused)
{
	long pause = 1;

	set_user_nice(current, MIN_NICE);
	set_freezable();
	while (!kthread_should_stop()) {
		wait_event_freezable_timeout(news, xchg(&has_news, false) || kthread_should_stop(),
					     pause);
		mutex_lock(&log_lock);
		pause = write_what_is_due();
		mutex_unlock(&log_lock);
	}
	return 0;
}

static void wake_writer(void)
{
	WRITE_ONCE(has_news, true);
	wake_up(&news);
}

void lg_writer_tick(void)
{
	if (lg_records_take_news())
		wake_writer();
}

/*
 * Freezing the thread is not enough: a sync could wait for a journal's thread that froze first.
 * So writing ends before anything freezes, and the queues keep what comes until the resume.
 */
static int on_power_event(struct notifier_block *block, unsigned long event, void *unused)
{
	mutex_lock(&log_lock);
	if (!is_suspended && !is_closed) {
		collect();
		flush(false);
	}
	is_suspended = event == PM_SUSPEND_PREPARE || event == PM_HIBERNATION_PREPARE ||
		       event == PM_RESTORE_PREPARE;
	mutex_unlock(&log_lock);
	wake_writer();
	return NOTIFY_OK;
}

static struct notifier_block power_notifier = { .notifier_call = on_power_event };

int lg_writer_init(void)
{
	records = lg_arena_alloc(LOCKGAP_MAX_CHUNK_BYTES);
	text = lg_arena_alloc(LOCKGAP_MAX_CHUNK_BYTES);
	return records && text ? 0 : -ENOMEM;
}

int lg_writer_start(void)
{
	struct lockgap_log_header header = { .version = LOCKGAP_LOG_VERSION };
	int error = -EIO;

	log_file = filp_open(log_path, O_WRONLY | O_CREAT | O_TRUNC | O_LARGEFILE | O_NOFOLLOW,
			     0644);
	if (IS_ERR(log_file)) {
		pr_err("cannot open %s (%ld); name a writable file with log=\n", log_path,
		       PTR_ERR(log_file));
		return PTR_ERR(log_file);
	}

	memcpy(header.magic, LOCKGAP_LOG_MAGIC, sizeof(header.magic));
	salt = get_random_u32();
	header.salt = salt;
	started = jiffies;
	flushed = started;
	if (append(&header, sizeof(header))) {
		/* Claims the room that overwrite_counters() needs. */
		write_counters();
		writer = kthread_run(keep_writing, NULL, "lockgap");
		error = PTR_ERR_OR_ZERO(writer);
	}
	if (error)
		filp_close(log_file, NULL);
	else
		register_pm_notifier(&power_notifier);
	return error;
}

void lg_writer_close(void)
{
	mutex_lock(&log_lock);
	if (!is_closed) {
		collect();
		flush(true);
		filp_close(log_file, NULL);
	}
	is_closed = true;
	mutex_unlock(&log_lock);
}

void lg_writer_stop(void)
{
	unregister_pm_notifier(&power_notifier);
	kthread_stop(writer);
	lg_writer_close();
}
