#include <linux/locks.h>

struct nic {
	int flags;
	spinlock_t lock;
	raw_spinlock_t raw;
	rwlock_t table_lock;
	struct mutex mutex;
	struct rw_semaphore rwsem;
	struct semaphore semaphore;
};

// The one write and the two read sides have the flag 1, and the semaphore is a token (2).
// IR: @lockgap.sites =
// IR-SAME: { [28 x i8] zeroinitializer, i8 1,
// IR-SAME: { [28 x i8] zeroinitializer, i8 1,
// IR-SAME: { [28 x i8] zeroinitializer, i8 1,
// IR-NOT: { [28 x i8] zeroinitializer, i8 1,
// IR-SAME: { [28 x i8] zeroinitializer, i8 2,

// The hooks lie inside the critical section, and the access between them.
// IR-LABEL: define {{.*}} @spin(
// IR: call void @_raw_spin_lock(
// IR: call void @__lockgap_lock(
// IR: call void @__lockgap_access(
// IR: call void @__lockgap_unlock(
// IR: call void @_raw_spin_unlock(
void spin(struct nic *nic)
{
	// SITES: lock nic.lock in spin_lock < spin:[[#@LINE+1]]
	spin_lock(&nic->lock);
	// SITES: write nic.flags 4 (stores_1) in spin:[[#@LINE+1]]
	nic->flags = 1;
	spin_unlock(&nic->lock);
}

// IR-LABEL: define {{.*}} @raw_forms(
// IR-COUNT-2: call void @__lockgap_unlock(
void raw_forms(struct nic *nic)
{
	// SITES: lock nic.raw in raw_forms:[[#@LINE+1]]
	_raw_spin_unlock_irqrestore(&nic->raw, _raw_spin_lock_irqsave(&nic->raw));
	// SITES: lock nic.raw in raw_forms:[[#@LINE+1]]
	_raw_spin_lock_bh(&nic->raw);
	_raw_spin_unlock_bh(&nic->raw);
}

// IR-LABEL: define {{.*}} @readers_and_writers(
// IR-COUNT-4: call void @__lockgap_unlock(
void readers_and_writers(struct nic *nic)
{
	// SITES-COUNT-2: lock nic.table_lock in readers_and_writers:{{.*}}
	_raw_read_lock(&nic->table_lock);
	_raw_read_unlock(&nic->table_lock);
	_raw_write_lock(&nic->table_lock);
	_raw_write_unlock(&nic->table_lock);
	// SITES-COUNT-2: lock nic.rwsem in readers_and_writers:{{.*}}
	down_read(&nic->rwsem);
	up_read(&nic->rwsem);
	down_write(&nic->rwsem);
	up_write(&nic->rwsem);
}

// IR-LABEL: define {{.*}} @nested(
// IR: call void @__lockgap_unlock(
void nested(struct nic *nic)
{
	// SITES: lock nic.mutex in nested:[[#@LINE+1]]
	mutex_lock_nested(&nic->mutex, 1);
	mutex_unlock(&nic->mutex);
}

// IR-LABEL: define {{.*}} @guarded(
// IR: call void @__lockgap_lock(
// IR: call void @msleep(
// IR: call void @__lockgap_unlock(
void guarded(struct nic *nic)
{
	// SITES: lock nic.mutex in class_mutex_constructor < guarded:[[#@LINE+1]]
	guard(mutex)(&nic->mutex);
	msleep(1);
}

// A semaphore orders as well as excludes.
// IR-LABEL: define {{.*}} @token(
// IR: call void @__lockgap_acquire(
// IR: call void @__lockgap_event(
// IR: call void @up(
void token(struct nic *nic)
{
	// SITES: lock nic.semaphore in token:[[#@LINE+2]]
	// SITES: lock nic.semaphore in token:[[#@LINE+1]]
	down(&nic->semaphore);
	up(&nic->semaphore);
}

// A driver's own function is no lock, whatever it is called.
// IR-LABEL: define {{.*}} @lookalike(
// IR-NOT: call void @__lockgap_lock(
// IR: ret
void mutex_lock_firmware(struct mutex *mutex);
void lookalike(struct nic *nic) { mutex_lock_firmware(&nic->mutex); }
