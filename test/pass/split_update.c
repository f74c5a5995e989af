// The write covers the read of `x += n`, but not a read that was made under other locks.
#include <linux/locks.h>

struct nic {
	int count;
	spinlock_t lock;
};

void lost_update(struct nic *nic)
{
	// SITES: lock nic.lock {{.*}}
	// SITES: read nic.count 4 {{.*}}in lost_update:[[#@LINE+1]]
	int old = nic->count;

	spin_lock(&nic->lock);
	// SITES: write nic.count 4 {{.*}}in lost_update:[[#@LINE+1]]
	nic->count = old + 1;
	spin_unlock(&nic->lock);
}
