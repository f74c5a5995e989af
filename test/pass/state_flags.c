// A field that is set to constants and then tested passes on ordering. A quantity does not.
struct nic { int running, count; };
void transmit(void);

// IR-LABEL: define {{.*}} @start(
// IR: or i64 %{{.*}}, [[#%d,WRITTEN:]]
// SITES: write nic.running 4 (stores_1) in start:[[#@LINE+1]]
void start(struct nic *nic) { nic->running = 1; }

// IR-LABEL: define {{.*}} @if_running(
// IR: or i64 %{{.*}}, [[#%d,div(WRITTEN,2)]]
// SITES: read nic.running 4 (decides) in if_running:[[#@LINE+1]]
void if_running(struct nic *nic) { if (nic->running) transmit(); }

// IR-LABEL: define {{.*}} @reset(
// IR-NOT: or i64
// SITES: write nic.count 4 (stores_0) in reset:[[#@LINE+1]]
void reset(struct nic *nic) { nic->count = 0; }

// SITES: write nic.count 4 (counts) in add:[[#@LINE+1]]
void add(struct nic *nic) { nic->count++; }

// SITES: read nic.count 4 (decides) in if_any:[[#@LINE+1]]
void if_any(struct nic *nic) { if (nic->count) transmit(); }
