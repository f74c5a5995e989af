#include <linux/kernel.h>

struct nic {
	int flags;
	struct list_head pending;
	atomic_t users;
};

// A name stops at the embedded node, and the frames lead to the driver's line.
// SITES-COUNT-2: write nic.pending 8 (link) in INIT_LIST_HEAD < reset:[[#@LINE+1]]
void reset(struct nic *nic) { INIT_LIST_HEAD(&nic->pending); }

// SITES: read nic.pending 8 (link marked used) in list_empty < is_idle:[[#@LINE+1]]
int is_idle(struct nic *nic) { return list_empty(&nic->pending); }

// SITES: write nic.users 4 (marked updates) in atomic_inc < get:[[#@LINE+1]]
void get(struct nic *nic) { atomic_inc(&nic->users); }
