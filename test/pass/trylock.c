// A failed attempt passes key 0, which the runtime ignores.
#include <linux/locks.h>

struct nic {
	int flags;
	spinlock_t lock;
	struct mutex mutex;
};

// IR-LABEL: define {{.*}} @spin(
// IR: [[RESULT:%.+]] = {{.*}}call i32 @_raw_spin_trylock(
// IR: [[HELD:%.+]] = icmp ne i32 [[RESULT]], 0
// IR: [[KEY:%.+]] = select i1 [[HELD]], i64 %{{.+}}, i64 0
// IR: call void @__lockgap_try_lock({{.*}}, i64 [[KEY]])
// SITES: lock nic.lock in spin_trylock < spin:[[#@LINE+1]]
int spin(struct nic *nic) { return spin_trylock(&nic->lock); }

// IR-LABEL: define {{.*}} @mutex(
// IR: [[RESULT:%.+]] = {{.*}}call i32 @mutex_trylock(
// IR: [[HELD:%.+]] = icmp ne i32 [[RESULT]], 0
// IR: [[KEY:%.+]] = select i1 [[HELD]], i64 %{{.+}}, i64 0
// IR: call void @__lockgap_try_lock({{.*}}, i64 [[KEY]])
// SITES: lock nic.mutex in mutex:[[#@LINE+1]]
int mutex(struct nic *nic) { return mutex_trylock(&nic->mutex); }

// Here zero means success.
// IR-LABEL: define {{.*}} @interruptible(
// IR: [[RESULT:%.+]] = {{.*}}call i32 @mutex_lock_interruptible(
// IR: [[HELD:%.+]] = icmp eq i32 [[RESULT]], 0
// IR: [[KEY:%.+]] = select i1 [[HELD]], i64 %{{.+}}, i64 0
// IR: call void @__lockgap_try_lock({{.*}}, i64 [[KEY]])
// SITES: lock nic.mutex in interruptible:[[#@LINE+1]]
int interruptible(struct nic *nic) { return mutex_lock_interruptible(&nic->mutex); }
