#include <linux/kernel.h>

struct nic {
	int flags;
	char address[6];
	char name[32];
};

// SITES: write nic.address 6 (bulk) in copy:[[#@LINE+2]]
// SITES: read nic.address 6 (aggregate copied) in copy:[[#@LINE+1]]
void copy(struct nic *to, struct nic *from) { memcpy(to->address, from->address, 6); }

// IR-LABEL: define {{.*}} @clear(
// IR: call void @__lockgap_access({{.*}}, i64 %size)
// SITES: write nic.name (bulk) in clear:[[#@LINE+1]]
void clear(struct nic *nic, unsigned long size) { memset(nic->name, 0, size); }

// The constant source cannot race.
// SITES: write nic.name 5 (bulk) in rename:[[#@LINE+1]]
void rename(struct nic *nic) { memmove(nic->name, "eth0", 5); }

// SITES-COUNT-2: read nic.name 32 (aggregate copied) in compare:[[#@LINE+1]]
int compare(struct nic *a, struct nic *b) { return memcmp(a->name, b->name, 32); }

// IR-LABEL: define {{.*}} @allocate(
// IR: call ptr @__kmalloc(
// IR: call void @__lockgap_new({{.*}}, i64 44)
struct nic *allocate(void) { return __kmalloc(sizeof(struct nic), 0); }
