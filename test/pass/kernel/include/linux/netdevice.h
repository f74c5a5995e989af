#include <linux/kernel.h>

struct sk_buff { unsigned int len; unsigned char *data; };
void *skb_push(struct sk_buff *skb, unsigned int length);
void *skb_put(struct sk_buff *skb, unsigned int length);
void iowrite32(unsigned int value, void *address);
struct net_device_stats { unsigned long rx_packets, tx_packets; };
struct net_device { int mtu; struct net_device_stats stats; };
struct net_device_ops { int (*ndo_change_mtu)(struct net_device *dev, int mtu); };
struct work_struct { long data; void (*func)(struct work_struct *work); };
struct unheard_of_ops { void (*notify)(void); };

int request_threaded_irq(unsigned int irq, int (*handler)(int, void *),
			 int (*thread)(int, void *), void *data);

static inline int request_irq(unsigned int irq, int (*handler)(int, void *), void *data)
{
	return request_threaded_irq(irq, handler, NULL, data);
}
