#include <linux/netdevice.h>

struct ring { int head; };
struct nic { int busy; struct ring *ring; };

// SITES: read nic.ring 8 (decides dereferenced null_checked repeated) in follow:[[#@LINE+2]]
// SITES: write ring.head 4 (stores_0) in follow:[[#@LINE+1]]
void follow(struct nic *nic) { if (nic->ring) nic->ring->head = 0; }

// SITES: write nic.ring 8 (stores_null) in detach:[[#@LINE+1]]
void detach(struct nic *nic) { nic->ring = NULL; }

// SITES: read nic.busy 4 (printed) in show:[[#@LINE+1]]
void show(struct nic *nic) { _printk("%d", nic->busy); }

// SITES: read nic.busy 4 (decides ends_loop) in poll:[[#@LINE+1]]
void poll(struct nic *nic) { do msleep(1); while (nic->busy); }

// SITES: write net_device_stats.rx_packets 8 (counts statistics) in count:[[#@LINE+1]]
void count(struct net_device *dev) { dev->stats.rx_packets++; }
