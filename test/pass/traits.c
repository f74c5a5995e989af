#include <linux/netdevice.h>

struct ring { int head; };
struct nic { int busy; struct ring *ring; char *name; };

// SITES: read nic.ring 8 (decides dereferenced guards_write null_checked refetched repeated) in follow:[[#@LINE+2]]
// SITES: write ring.head 4 (stores_0) in follow:[[#@LINE+1]]
void follow(struct nic *nic) { if (nic->ring) nic->ring->head = 0; }

// SITES: write nic.ring 8 (stores_null) in detach:[[#@LINE+1]]
void detach(struct nic *nic) { nic->ring = NULL; }

// SITES: read nic.busy 4 (printed) in show:[[#@LINE+1]]
void show(struct nic *nic) { _printk("%d", nic->busy); }

// SITES: read nic.busy 4 (decides ends_loop) in spin:[[#@LINE+1]]
void spin(struct nic *nic) { while (nic->busy) ; }

// After a call the value is read afresh, and a loop that counts ends by itself.
// SITES: read nic.busy 4 (decides) in poll:[[#@LINE+1]]
void poll(struct nic *nic) { do msleep(1); while (nic->busy); }

// SITES: read nic.name 8 (dereferenced) in show_name:[[#@LINE+1]]
void show_name(struct nic *nic) { _printk("%%%*d %s", 1, 2, nic->name); }

// SITES: read nic.name 8 (printed) in show_address:[[#@LINE+1]]
void show_address(struct nic *nic) { _printk("%s %p", "", nic->name); }

static int is_set(const struct ring *ring) { return ring != NULL; }

// SITES: read nic.ring 8 (decides null_checked) in ask:[[#@LINE+1]]
void ask(struct nic *nic) { if (is_set(nic->ring)) msleep(1); }

// SITES: read nic.busy 4 (rewritten) in store_back:[[#@LINE+2]]
// SITES: write nic.busy 4 (rewritten) in store_back:[[#@LINE+1]]
void store_back(struct nic *nic) { int old = nic->busy; msleep(1); nic->busy = old; }

// SITES: read nic.busy 4 (used) in consume:[[#@LINE+2]]
// SITES: write nic.busy 4 (updates) in consume:[[#@LINE+1]]
void consume(struct nic *nic) { int part = nic->busy / 2; msleep(1); nic->busy -= part; }

// SITES: read nic.busy 4 (decides tested_and_set) in claim:[[#@LINE+2]]
// SITES: write nic.busy 4 (stores_1 tested_and_set) in claim:[[#@LINE+1]]
void claim(struct nic *nic) { if (!nic->busy) nic->busy = 1; }

// SITES: read nic.busy 4 (to_device used) in program:[[#@LINE+1]]
void program(struct nic *nic, void *registers) { iowrite32(nic->busy | 1, registers); }

// SITES: read nic.busy 4 (decides guards_device) in kick:[[#@LINE+1]]
void kick(struct nic *nic, void *registers) { if (nic->busy) iowrite32(1, registers); }

// SITES: read nic.busy 4 (sizes used) in grow:[[#@LINE+1]]
void grow(struct nic *nic, struct sk_buff *skb) { skb_put(skb, nic->busy + 2); }

// SITES: write nic.busy 4 (decides updates) in put:[[#@LINE+1]]
void put(struct nic *nic) { if (--nic->busy == 0) msleep(1); }

// SITES: read nic.busy 4 (decides) in asserts:[[#@LINE+2]]
// SITES: write nic.busy 4 (stores_1) in asserts:[[#@LINE+1]]
void asserts(struct nic *nic) { if (nic->busy) __builtin_trap(); nic->busy = 1; }

// SITES: write net_device_stats.rx_packets 8 (counts statistics) in count:[[#@LINE+1]]
void count(struct net_device *dev) { dev->stats.rx_packets++; }
