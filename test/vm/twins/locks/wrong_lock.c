// SPDX-License-Identifier: MIT OR GPL-2.0
/* Both sides hold a lock, but not one that keeps them apart. */
#include "../harness.h"

struct port {
	spinlock_t lock;
	struct port *peer;
	int racy, safe;
};

static int port_setup(struct port *s)
{
	s->peer = kzalloc(sizeof(*s->peer), GFP_KERNEL);
	if (!s->peer)
		return -ENOMEM;
	spin_lock_init(&s->peer->lock);
	return 0;
}

static void update_own_port(struct port *s)
{
	locked(s) {
		s->racy++;
		s->safe++;
	}
}

static noinline void update_under(struct port *holder, struct port *target)
{
	locked(holder)
		target->racy++;
}

/* The same code holds the right instance first, so a detector cannot judge it only once. */
static void update_under_each_port(struct port *s)
{
	update_under(s, s);
	update_under(s->peer, s);
	locked(s->peer)
		s->peer->safe++;
	locked(s)
		s->safe++;
}

static void port_teardown(struct port *s)
{
	kfree(s->peer);
}

struct read_locked {
	rwlock_t lock;
	int racy, safe;
};

static void read_under_read_lock(struct read_locked *s)
{
	read_lock(&s->lock);
	consume(s->racy);
	consume(s->safe);
	read_unlock(&s->lock);
}

static void write_under_read_lock(struct read_locked *s)
{
	read_lock(&s->lock);
	s->racy++;
	read_unlock(&s->lock);
	write_lock(&s->lock);
	s->safe++;
	write_unlock(&s->lock);
}

struct downgraded {
	struct rw_semaphore lock;
	int racy_written_after, safe_written_before, safe_read_after;
};

static void read_then_write(struct downgraded *s)
{
	down_read(&s->lock);
	consume(s->safe_written_before);
	consume(s->racy_written_after);
	up_read(&s->lock);
	down_write(&s->lock);
	s->safe_read_after++;
	up_write(&s->lock);
}

static void write_then_downgrade(struct downgraded *s)
{
	down_write(&s->lock);
	s->safe_written_before++;
	downgrade_write(&s->lock);
	consume(s->safe_read_after);
	s->racy_written_after++;
	up_read(&s->lock);
}

/* Bit-fields that share a word are one location; neighbouring bytes are not. */
struct neighbours {
	spinlock_t lock;
	struct mutex other_lock;
	unsigned int racy_word_bit0 : 1;
	unsigned int racy_word_bit1 : 1;
	unsigned int : 0;
	unsigned int safe_own_word : 1;
	unsigned int : 0;
	unsigned int safe_next_word : 1;
	unsigned int : 0;
	u8 safe_own_byte, safe_next_byte;
};

static int neighbours_setup(struct neighbours *s)
{
	mutex_init(&s->other_lock);
	return 0;
}

static void flip_under_spinlock(struct neighbours *s)
{
	locked(s) {
		s->racy_word_bit0 ^= 1;
		s->safe_own_word ^= 1;
		s->safe_own_byte++;
	}
}

static void flip_under_mutex(struct neighbours *s)
{
	guard(mutex)(&s->other_lock);
	s->racy_word_bit1 ^= 1;
	s->safe_next_word ^= 1;
	s->safe_next_byte++;
}

static DEFINE_MUTEX(globals_lock);
static int racy_global, safe_global;

struct global_user {
	spinlock_t lock;
};

static void update_globals(struct global_user *s)
{
	guard(mutex)(&globals_lock);
	racy_global++;
	safe_global++;
}

static void read_globals(struct global_user *s)
{
	locked(s)
		consume(racy_global);
	scoped_guard(mutex, &globals_lock)
		consume(safe_global);
}

struct released_elsewhere {
	struct mutex lock;
	int racy, safe;
};

/* Behind a pointer, this is as hidden from the pass as a function of the core that unlocks. */
static void (*unlock_elsewhere)(struct mutex *) = mutex_unlock;

static void release_elsewhere(struct released_elsewhere *s)
{
	mutex_lock(&s->lock);
	s->safe++;
	READ_ONCE(unlock_elsewhere)(&s->lock);
	s->racy++;
}

static void release_here(struct released_elsewhere *s)
{
	guard(mutex)(&s->lock);
	s->safe++;
	s->racy++;
}

const struct twin wrong_lock_twins[] = {
	TWIN(released_elsewhere, NULL, release_elsewhere, release_here, NULL),
	RARE_TWIN(port, port_setup, update_own_port, update_under_each_port, port_teardown),
	RARE_TWIN(read_locked, NULL, read_under_read_lock, write_under_read_lock, NULL),
	TWIN(downgraded, NULL, read_then_write, write_then_downgrade, NULL),
	TWIN(neighbours, neighbours_setup, flip_under_spinlock, flip_under_mutex, NULL),
	TWIN(global_user, NULL, update_globals, read_globals, NULL),
	{}
};
