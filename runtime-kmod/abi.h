/* SPDX-License-Identifier: MIT OR GPL-2.0 */
/*
 * Everything that crosses a boundary: what the pass builds into a driver, the
 * hooks that it calls, and the log. The pass, the module and the analyzer all
 * include this file.
 */
#ifndef LOCKGAP_ABI_H
#define LOCKGAP_ABI_H

#include <linux/types.h>

/* From the driver to the runtime. Any change here needs a new version. */

#define LOCKGAP_ABI_VERSION 4

/* Each compiled file has a local symbol of this name: its struct lockgap_unit. */
#define LOCKGAP_UNIT_SYMBOL "__lockgap_unit"
/*
 * One line of JSON for each unit, which describes its sites. modpost accepts a
 * section that is not loaded only under a few prefixes.
 */
#define LOCKGAP_SITES_SECTION ".comment.lockgap"

enum lockgap_site_flag {
	LOCKGAP_SITE_WRITE = 1 << 0,
	LOCKGAP_SITE_MARKED = 1 << 1,	/* READ_ONCE(), an atomic or a bit operation */
	LOCKGAP_SITE_LOCAL = 1 << 2,	/* a stack variable that was handed to others */
	LOCKGAP_SITE_PUBLISHED = 1 << 3, /* a new object that others can already reach */
	LOCKGAP_SITE_TOLERATED = 1 << 4, /* a statistic or a wait's condition: races are hidden */
	LOCKGAP_SITE_DIRECT = 1 << 5,	/* a call by name, not through a pointer */
	LOCKGAP_SITE_FREES = 1 << 6,	/* kfree(): a race with it shows whatever the locks */
};

/* The flags of a site that takes a lock. */
enum lockgap_lock_flag {
	LOCKGAP_LOCK_SHARED = 1 << 0,	/* the read side */
	LOCKGAP_LOCK_TOKEN = 1 << 1,	/* another context may release it */
	LOCKGAP_LOCK_GLOBAL = 1 << 2,	/* its key is that of its symbol's name */
	/* The rest are for what a rule says that the core holds around a callback. */
	LOCKGAP_LOCK_UNCHECKED = 1 << 3, /* it cannot be observed, so the rule stands */
	LOCKGAP_LOCK_OPTIONAL = 1 << 4,	/* it counts only when it is observed */
	LOCKGAP_LOCK_INNERMOST = 1 << 5, /* in the mode of the innermost rwsem that is observed */
};

/*
 * A signature is one bit of 64, which stands for the classes of the locks that a context holds.
 * Taking a lock turns it to the left by that class's number, so that leaving out one always shows.
 */
#define LOCKGAP_NO_LOCKS 1ULL
#define LOCKGAP_MAX_TURN 63

/*
 * A function, call, access or lock operation. The pass sets flags, lead and turn.
 *
 * A run of accesses is checked if the context's signature is in its first site's gate, and is
 * either in open too, or the hash of one of its addresses is in the window: from to from + span.
 */
struct lockgap_site {
	__u64 gate, open;
	__u32 from, span;
	__u32 id;
	__u8 flags;
	__u8 lead;	/* how far back the first site of its run is */
	__u8 turn;	/* of a lock: its class, from 1 to LOCKGAP_MAX_TURN */
	__u8 unused;
	__u32 sampler;	/* 0 until it has run */
	union {
		__u32 spread;	/* of an access: a Bloom filter of the addresses that it touched */
		__u32 entered;	/* of a callback: the newest stall during which the core called it */
	};
};

/* The hash of an address is its low half times this. */
#define LOCKGAP_ADDRESS_FACTOR 0x9e3779b1U

/*
 * Each field that serves as a flag has two bits, for reading and then for writing,
 * chosen by its name. Fields that share them add ordering, and so invent no race.
 * The top two bits of each word stay clear, so that setting any bits changes the words' sum.
 */
#define LOCKGAP_FLAG_BITS 256
#define LOCKGAP_FLAG_WORDS (LOCKGAP_FLAG_BITS / 64)
#define LOCKGAP_FLAGS_PER_WORD 31

/* The part of a context that instrumented code uses without a call. */
struct lockgap_context {
	__u64 accesses;
	struct lockgap_site *call;
	__u64 signature;	/* all ones while every access is to be checked */
	__u8 budget;	/* for how many more accesses */
	__u8 own_locks;	/* held, and not by the core; if none, list nodes need no hook */
	__u32 depth;
	__u64 flags[LOCKGAP_FLAG_WORDS];	/* touched since the last of those was taken */
};

#define LOCKGAP_MODEL_ARGUMENTS 4
#define LOCKGAP_MAX_MODELS 4

/*
 * A callback model: generated code that replays what the core does around one kind of callback.
 * It returns @context, so that the runtime can jump to it.
 */
typedef struct lockgap_context *(*lockgap_model)(unsigned long a0, unsigned long a1,
						 unsigned long a2, unsigned long a3,
						 struct lockgap_context *context);

/* A function that the core may call. */
struct lockgap_callback {
	struct lockgap_site *site;
	const void *address;
	/* The rest is the runtime's. The module's own code lies here, and all else is the core's. */
	unsigned long text, text_size;
	unsigned long sibling;	/* a place in another instrumented module that calls it by name */
	unsigned long model_count;
	lockgap_model replay;	/* its model, if it has just one and that is in its own module */
	lockgap_model models[LOCKGAP_MAX_MODELS];
};

/* A function was given to the core as a callback, maybe in another file than its own. */
struct lockgap_binding {
	struct lockgap_site *callback;
	const void *address;
	lockgap_model model;
};

struct lockgap_unit {
	__u32 abi_version;	/* first in every version */
	__u32 site_count;
	__u32 callback_count;
	__u32 binding_count;
	__u64 hash;
	struct lockgap_site *sites;
	struct lockgap_callback *callbacks;
	const struct lockgap_binding *bindings;
	const char *module_dir;
};

/* A module's build id: start with 0 and add each unit's hash, in link order. */
static inline __u64 lockgap_add_to_build_id(__u64 build_id, __u64 unit_hash)
{
	return build_id * 0x100000001b3ULL + unit_hash;
}

/* Ordering objects that exist once. Any other key is an address or a name's hash. */
enum lockgap_key {
	LOCKGAP_KEY_NONE,	/* a conditional operation failed; hooks ignore it */
	LOCKGAP_KEY_PUBLISHED,	/* registered with the core, so that callbacks may start */
	LOCKGAP_KEY_RETURNED,	/* every callback that has returned to the core */
	LOCKGAP_KEY_FENCE,	/* from a write barrier to a read barrier */
	LOCKGAP_KEY_DEVICE,	/* from a register write to an interrupt */
	LOCKGAP_KEY_THIS_TASK,
	LOCKGAP_KEY_REPLY,	/* the device again, but only in a callback that began by taking it */
	LOCKGAP_KEY_COUNT
};

/* The key that stands for a name, far from both small numbers and kernel addresses. */
static inline __u64 lockgap_key_of_name(const char *name, unsigned long length)
{
	__u64 hash = 0xcbf29ce484222325ULL;
	unsigned long i;

	for (i = 0; i < length; i++)
		hash = (hash ^ (__u8)name[i]) * 0x100000001b3ULL;
	return (hash ^ hash >> 31) >> 2 | 1ULL << 62;
}

/* What can be said about a key. __lockgap_event() takes those that have no hook of their own. */
enum lockgap_event {
	LOCKGAP_POST,		/* release, and the cause of one run or one wake-up */
	LOCKGAP_WOKEN,		/* acquire what was posted */
	LOCKGAP_RUN_POSTED,	/* this callback is the one run that a post causes */
	LOCKGAP_RUN_SERIAL,	/* this callback never runs beside itself */
	LOCKGAP_END_RUN,	/* from here on the next run may start, and need not wait */
	LOCKGAP_ORDERED_QUEUE,	/* a queue that runs one item at a time */
	LOCKGAP_QUEUE_ON,	/* the next post goes to this queue */
	LOCKGAP_RELEASE_ON_RETURN,
	LOCKGAP_AFTER_ALL,	/* everything so far is over, as after a grace period */
	LOCKGAP_READ_FLAG,	/* a list node, whose place decides what a section does */
	LOCKGAP_WRITE_FLAG,
	LOCKGAP_PUBLISH,	/* under a lock: a pointer is stored, or a count goes down */
	LOCKGAP_FETCH,		/* under a lock: that pointer is loaded, or the count is found at 0 */
	LOCKGAP_FIND_FREE,	/* under a lock: a busy flag is found clear, so acquire it */
	LOCKGAP_INIT_LOCK,
	LOCKGAP_DOWNGRADE,
	LOCKGAP_UNLOCK_TOKEN,	/* unlock a token; from a context that does not hold it, release */
	LOCKGAP_DECLARE_BEGIN,	/* the author means the races from here on */
	LOCKGAP_DECLARE_END,
	LOCKGAP_FORBID_STALLS,	/* until this callback returns */
};

/* For a function that the core cannot call. It lowers the depth itself when it returns. */
struct lockgap_context *__lockgap_enter(struct lockgap_site *function);
/* After that, if the context has a budget. */
void __lockgap_left(struct lockgap_context *context);
/* Its arguments come first, so that they stay in their registers all the way to the model. */
struct lockgap_context *__lockgap_enter_callback(unsigned long a0, unsigned long a1,
						 unsigned long a2, unsigned long a3,
						 struct lockgap_callback *callback,
						 unsigned long caller);
void __lockgap_exit(struct lockgap_context *context);
void __lockgap_access(struct lockgap_context *context, struct lockgap_site *site,
		      unsigned long address, unsigned long size);
void __lockgap_lock(struct lockgap_context *context, struct lockgap_site *site,
		    unsigned long lock);
/* The same for a token, or for a lock that is LOCKGAP_KEY_NONE if it was not taken. */
void __lockgap_try_lock(struct lockgap_context *context, struct lockgap_site *site,
			unsigned long lock);
/* For models: the core holds this lock until the callback returns. */
void __lockgap_hold(struct lockgap_context *context, struct lockgap_site *site, unsigned long lock);
void __lockgap_unlock(struct lockgap_context *context, unsigned long lock);
void __lockgap_release(struct lockgap_context *context, unsigned long key);
void __lockgap_acquire(struct lockgap_context *context, unsigned long key);
void __lockgap_event(struct lockgap_context *context, unsigned long event, unsigned long key);
/* The most frequent keys and events. */
void __lockgap_release_fence(struct lockgap_context *context);
void __lockgap_acquire_fence(struct lockgap_context *context);
void __lockgap_release_device(struct lockgap_context *context);
void __lockgap_acquire_device(struct lockgap_context *context);
void __lockgap_acquire_reply(struct lockgap_context *context);
void __lockgap_post(struct lockgap_context *context, unsigned long key);
void __lockgap_run_serial(struct lockgap_context *context, unsigned long key);
void __lockgap_end_run(struct lockgap_context *context, unsigned long key);
void __lockgap_release_on_return(struct lockgap_context *context, unsigned long key);
void __lockgap_publish(struct lockgap_context *context, unsigned long key);
void __lockgap_fetch(struct lockgap_context *context, unsigned long key);
void __lockgap_new(struct lockgap_context *context, unsigned long address, unsigned long size);
/*
 * For models, whose arguments may not be what their rule expects: 0 if it cannot be read.
 * Only the low @size bytes of the result count.
 */
unsigned long __lockgap_load(unsigned long address, unsigned long size);

/*
 * One byte for each hash of a field's name: all ones once something was published
 * in such a field. Until then, loading the field needs no hook.
 */
#define LOCKGAP_PUBLISHED_NAMES 1024
extern __u8 __lockgap_published[LOCKGAP_PUBLISHED_NAMES];

/*
 * From the analyzer to the runtime: the plan of what to confirm. A line is a
 * finding's number and two sites, padded so that no write() splits one.
 */

#define LOCKGAP_PLAN_LINE_BYTES 32
#define LOCKGAP_PLAN_MAX_FINDINGS 1024
#define LOCKGAP_PLAN_MAX_PAIRS 4096

/*
 * From the runtime to `lockgap fuzz`: keys whose detail is one of these. They are made of sites,
 * whose ids are the same in each guest.
 */
enum lockgap_feedback {
	LOCKGAP_FED_CLASS = 1,	/* a: site, b: the outermost function, c: the innermost lock or 0 */
	/* a, b: the sites at which two threads have since touched the same bytes, one to write */
	LOCKGAP_FED_PAIR,
	LOCKGAP_FED_CANDIDATE,	/* the same, for a race candidate. c: 1 if either held a lock */
};

/* From the runtime to the analyzer. docs/formats.md describes the log. */

#define LOCKGAP_LOG_MAGIC "LOCKGAP\n"
#define LOCKGAP_LOG_VERSION 2
#define LOCKGAP_CHUNK_BEGIN 0x3c4b4e43	/* "CNK<" */
#define LOCKGAP_CHUNK_END 0x3e4b4e43	/* "CNK>" */
#define LOCKGAP_MAX_CHUNK_BYTES 65536

struct lockgap_log_header {
	char magic[8];
	__u32 version;
	__u32 salt;	/* starts each CRC, so that an older log's chunks on the same disk fail */
};

enum lockgap_chunk_kind {
	LOCKGAP_CHUNK_RECORDS = 1,	/* an array of struct lockgap_record */
	LOCKGAP_CHUNK_MODULE,		/* name, NUL, value, NUL, and so on */
	LOCKGAP_CHUNK_COUNTERS,		/* the same */
	LOCKGAP_CHUNK_CLOSE,		/* empty: the runtime was unloaded */
	LOCKGAP_CHUNK_SYMBOLS,		/* a symbol's id in decimal, NUL, its name, NUL, and so on */
};

struct lockgap_chunk_header {
	__u32 begin;
	__u32 kind;
	__u32 sequence;
	__u32 size;
};

struct lockgap_chunk_trailer {
	__u32 crc32;	/* of the header and the payload, as zlib computes it */
	__u32 end;
};

/* Each record is written once. Others refer to it by its id; id 0 means "none". */
enum lockgap_record_kind {
	LOCKGAP_RECORD_PATH = 1,	/* a: caller's path, b: function, c: call site */
	LOCKGAP_RECORD_LOCKSET,	/* a: outer lockset, b: lock site, detail: 1 if shared */
	LOCKGAP_RECORD_CLASS,	/* a: site, b: path, c: lockset, detail: class flags */
	LOCKGAP_RECORD_OVERLAP,	/* a, b: paths that ran at once */
	LOCKGAP_RECORD_CANDIDATE,	/* a: earlier class, b: later class, c: candidate flags */
	LOCKGAP_RECORD_BINDING,	/* a: function, b: the callback that it was given as */
	LOCKGAP_RECORD_SPREAD,	/* a: site that touches many addresses */
	LOCKGAP_RECORD_SYMBOL,	/* never in the log: its name is, in a chunk of symbols */
	/* a: outer one, b: the taker's symbol, c: the lock's if it has one, detail: 1 if shared */
	LOCKGAP_RECORD_OBSERVED,
	LOCKGAP_RECORD_OBSERVATION,	/* a: class, b: what it held besides its lockset */
	LOCKGAP_RECORD_NOT_HELD,	/* a: a rule's lock site, b: function that ran without it */
	LOCKGAP_RECORD_TRIAL,	/* a: stalled class, b: awaited class, c: its missed chances so far */
	/* a: first site of a run, b: it checked one address in 2 to the power of b; 0 for all */
	LOCKGAP_RECORD_WINDOW,
	LOCKGAP_RECORD_LIMIT,	/* a: function that met a limit, b: lockgap_limit_of() its counter */
	LOCKGAP_RECORD_KINDS
};

/*
 * A chance is a stall during which the other access was free to come and did not, and
 * right after which it did. So many in both directions refute a candidate.
 */
#define LOCKGAP_CHANCES_TO_REFUTE 4

/* The value of the counter "observing". */
enum lockgap_observing {
	LOCKGAP_OBSERVING_NOTHING,
	LOCKGAP_OBSERVING_SLEEPING_LOCKS,
	LOCKGAP_OBSERVING_ALL_LOCKS,
};

struct lockgap_record {
	__u32 kind;
	__u32 id;
	__u64 key;
};

/* A key is three 20-bit fields and 4 bits of detail. It is never zero. */
#define LOCKGAP_FIELD_BITS 20
#define LOCKGAP_FIELD_MASK ((1U << LOCKGAP_FIELD_BITS) - 1)

static inline __u64 lockgap_key_of(__u64 a, __u64 b, __u64 c, __u64 detail)
{
	return a | b << LOCKGAP_FIELD_BITS | c << 2 * LOCKGAP_FIELD_BITS |
	       detail << 3 * LOCKGAP_FIELD_BITS;
}

/* Index 0 to 2 for a to c, and 3 for the detail. */
static inline __u32 lockgap_field_of(__u64 key, unsigned int index)
{
	return (key >> index * LOCKGAP_FIELD_BITS) & LOCKGAP_FIELD_MASK;
}

static inline __u32 lockgap_limit_of(const char *counter, unsigned long length)
{
	return lockgap_key_of_name(counter, length) & LOCKGAP_FIELD_MASK;
}

enum lockgap_level { LOCKGAP_TASK, LOCKGAP_SOFTIRQ, LOCKGAP_HARDIRQ, LOCKGAP_NMI, LOCKGAP_LEVELS };

enum lockgap_class_flag {
	LOCKGAP_CLASS_LEVEL = 3,
	LOCKGAP_CLASS_DECLARED = 1 << 2,
	LOCKGAP_CLASS_AFTER_RMB = 1 << 3,	/* its last barrier was a read barrier */
};

/*
 * A race candidate is two accesses to the same bytes of one live object, at least
 * one a write, with no promised lock in common and nothing to order them.
 */
enum lockgap_candidate_flag {
	LOCKGAP_CANDIDATE_WITNESSED = 1 << 0,	/* the later came during a stall of the earlier */
	LOCKGAP_CANDIDATE_ON_ONE_CPU = 1 << 1,	/* where neither could have cut into the other */
	LOCKGAP_CANDIDATE_ON_ODD_CPU = 1 << 2,	/* tells apart such candidates on two CPUs */
	LOCKGAP_CANDIDATE_INCIDENTAL = 1 << 3,	/* both held a lock that no rule promises */
	/* On one CPU, of a kernel that does not say whether a task has turned preemption off. */
	LOCKGAP_CANDIDATE_MAY_MIGRATE = 1 << 4,
};

#endif
