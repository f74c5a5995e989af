#include <linux/netdevice.h>

struct own_ops { void (*reset)(void); };

static int change_mtu(struct net_device *dev, int mtu) { return 0; }
static int interrupt(int irq, void *data) { return 1; }
static void work(struct work_struct *item) {}
static void notify(void) {}
static void reset(void) {}

// SITES: read own_handlers.handler 8 (dereferenced) in probe:{{[0-9]+}}

// SITES: slot module.init (known)
// As module_init() does it. The optimiser merges the two under the second name.
static int start(void) { return 0; }
int init_module(void) __attribute__((alias("start")));

// SITES: lock rtnl (any_instance)
// SITES: slot net_device_ops.ndo_change_mtu (known)
const struct net_device_ops ops = { .ndo_change_mtu = change_mtu };
// SITES: slot unheard_of_ops.notify
const struct unheard_of_ops other_ops = { .notify = notify };
// The driver's own table is no way in from the core.
const struct own_ops own_ops = { .reset = reset };

int elsewhere(int irq, void *data);
struct own_handlers { int (*handler)(int irq, void *data); };
static int listed(int irq, void *data) { return 2; }
struct own_handlers own_handlers = { .handler = listed };

int probe(struct work_struct *item)
{
	// SITES: slot work_struct.func (known)
	item->func = work;
	// One from another file, one from the driver's own table, and one from here.
	// SITES-COUNT-3: slot request_threaded_irq#1 (known)
	request_irq(7, elsewhere, item);
	request_irq(8, own_handlers.handler, item);
	return request_irq(9, interrupt, item);
}

// The model takes rtnl for the core.
// IR: @lockgap.bindings =
// IR-SAME: ptr @change_mtu, ptr @[[MODEL:__lockgap_model[.0-9]*]] }
// IR-SAME: ptr @notify, ptr null }
// IR: define internal ptr @[[MODEL]]({{.*}}, ptr [[CONTEXT:%[0-9]+]])
// IR-NEXT: call void @__lockgap_hold(ptr [[CONTEXT]], {{.*}}, i64 [[RTNL:[0-9]+]])
// IR-NEXT: call void @__lockgap_acquire(ptr [[CONTEXT]], i64 [[RTNL]])
