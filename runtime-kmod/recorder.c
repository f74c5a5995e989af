// SPDX-License-Identifier: MIT OR GPL-2.0
#define pr_fmt(fmt) "lockgap: " fmt

#include <linux/crc32.h>
#include <linux/fs.h>
#include <linux/kthread.h>
#include <linux/module.h>
#include <linux/random.h>
#include <linux/utsname.h>

#include "arena.h"
#include "counters.h"
#include "facts.h"
#include "recorder.h"
#include "sampling.h"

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

static struct task_struct *thread;
/* Guards all below. */
static DEFINE_MUTEX(log_lock);
static struct file *log_file;
static loff_t log_end;
static u32 sequence, salt;
static bool unsynced;
static struct chunk *facts, *text;
static unsigned long started, flushed, counted, dropped_when_counted;

static bool append(const void *bytes, size_t size)
{
	loff_t position = log_end;
	ssize_t written = kernel_write(log_file, bytes, size, &position);

	if (written != size) {
		pr_notice_once("cannot write to %s (%zd); the log will be incomplete\n", log_path,
			       written < 0 ? written : -ENOSPC);
		lg_count(LG_DROPPED_WRITE_FAILED);
		return false;
	}
	log_end = position;
	unsynced = true;
	return true;
}

/* The sequence number advances even if the write fails, so that the gap shows. */
static void write_chunk(struct chunk *chunk, enum lockgap_chunk_kind kind)
{
	size_t size = sizeof(chunk->header) + chunk->header.size;
	struct lockgap_chunk_trailer trailer = { .end = LOCKGAP_CHUNK_END };

	chunk->header.begin = LOCKGAP_CHUNK_BEGIN;
	chunk->header.kind = kind;
	chunk->header.sequence = sequence++;
	trailer.crc32 = ~crc32_le(~salt, (const u8 *)chunk, size);
	memcpy(chunk->payload + chunk->header.size, &trailer, sizeof(trailer));
	append(chunk, size + sizeof(trailer));
	chunk->header.size = 0;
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

void lg_record_module(const char *name, const char *directory, u64 build_id, u32 first_site)
{
	mutex_lock(&log_lock);
	add_property("name", "%s", name);
	add_property("directory", "%s", directory);
	add_property("build_id", "%016llx", build_id);
	add_property("first_site", "%u", first_site);
	add_property("kernel", "%s", init_utsname()->release);
	write_chunk(text, LOCKGAP_CHUNK_MODULE);
	/* A driver that panics in its first instruction is still named. */
	vfs_fsync(log_file, 1);
	mutex_unlock(&log_lock);
}

static void write_counters(void)
{
	int counter;

	for (counter = 0; counter < LG_COUNTERS; counter++)
		add_property(lg_counter_name(counter), "%lu", lg_counter_total(counter));
	add_property("recorded_ms", "%u", jiffies_to_msecs(jiffies - started));
	write_chunk(text, LOCKGAP_CHUNK_COUNTERS);
	counted = jiffies;
	dropped_when_counted = lg_dropped_total();
}

/* Rarer and rarer, so that the log does not grow with the length of the run. */
static bool counters_are_due(void)
{
	return time_after(jiffies, counted + HZ / 2 + (counted - started) / 4) ||
	       (!dropped_when_counted && lg_dropped_total());
}

/* Facts wait in the buffer until it is full or a flush is due. */
static void collect(void)
{
	struct lockgap_fact *buffer = (struct lockgap_fact *)facts->payload;
	const size_t capacity = MAX_PAYLOAD / sizeof(*buffer);
	size_t count;

	for (;;) {
		count = facts->header.size / sizeof(*buffer);
		count += lg_facts_drain(buffer + count, capacity - count);
		facts->header.size = count * sizeof(*buffer);
		if (count < capacity)
			return;
		write_chunk(facts, LOCKGAP_CHUNK_FACTS);
		cond_resched();
	}
}

static void flush(bool closing)
{
	if (facts->header.size)
		write_chunk(facts, LOCKGAP_CHUNK_FACTS);
	if (closing || counters_are_due())
		write_counters();
	if (closing)
		write_chunk(text, LOCKGAP_CHUNK_CLOSE);
	if (unsynced)
		vfs_fsync(log_file, 1);
	unsynced = false;
	flushed = jiffies;
}

static int record(void *unused)
{
	/* Hooks cannot wake a thread from every context, so it wakes itself. */
	set_user_nice(current, MIN_NICE);
	while (!kthread_should_stop()) {
		schedule_timeout_interruptible(msecs_to_jiffies(LG_TICK_MS));
		lg_sampling_tick();
		mutex_lock(&log_lock);
		collect();
		if (time_after_eq(jiffies, flushed + FLUSH_INTERVAL))
			flush(false);
		mutex_unlock(&log_lock);
	}
	return 0;
}

int lg_recorder_start(void)
{
	struct lockgap_log_header header = { .version = LOCKGAP_LOG_VERSION };
	int error = -EIO;

	facts = lg_arena_take(LOCKGAP_MAX_CHUNK_BYTES);
	text = lg_arena_take(LOCKGAP_MAX_CHUNK_BYTES);
	if (!facts || !text)
		return -ENOMEM;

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
	counted = started;
	if (append(&header, sizeof(header))) {
		thread = kthread_run(record, NULL, "lockgap");
		error = PTR_ERR_OR_ZERO(thread);
	}
	if (error)
		filp_close(log_file, NULL);
	return error;
}

void lg_recorder_stop(void)
{
	kthread_stop(thread);
	collect();
	flush(true);
	filp_close(log_file, NULL);
}
