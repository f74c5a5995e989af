#include <linux/kernel.h>

struct nic { int flags; };

// IR-LABEL: define {{.*}} @declared(
// IR: call void @__lockgap_event(ptr %{{[0-9]+}}, i64 [[#BEGIN:]],
// IR: call void @__lockgap_access(
// IR: call void @__lockgap_event(ptr %{{[0-9]+}}, i64 [[#BEGIN+1]],
// SITES: read nic.flags 4 (used) in declared:[[#@LINE+1]]
int declared(struct nic *nic) { return data_race(nic->flags); }

// IR-LABEL: define {{.*}} @read_once(
// IR-NOT: call void @__lockgap_event(ptr %{{[0-9]+}}, i64 [[#BEGIN]],
// SITES: read nic.flags 4 (marked used) in read_once:[[#@LINE+1]]
int read_once(struct nic *nic) { return READ_ONCE(nic->flags); }

// SITES: write nic.flags 4 (marked stores_1) in write_once:[[#@LINE+1]]
void write_once(struct nic *nic) { WRITE_ONCE(nic->flags, 1); }
