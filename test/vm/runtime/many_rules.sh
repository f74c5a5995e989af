#!/bin/sh
# A function that is more kinds of callback than the runtime has room for is named as a blind spot.
# shellcheck source=test/cli/common.sh
. "$(dirname "$0")/../../cli/common.sh"

mkdir versatile
echo 'obj-m := versatile.o' >versatile/Kbuild
cat >versatile/versatile.c <<'END'
#include <linux/module.h>
#include <linux/netdevice.h>

static int calls;

static noinline int anything(struct net_device *device)
{
	return calls++;
}

const struct net_device_ops ops = {
	.ndo_open = anything,
	.ndo_stop = anything,
	.ndo_change_mtu = (void *)anything,
	.ndo_start_xmit = (void *)anything,
	.ndo_features_check = (void *)anything,
	.ndo_tx_timeout = (void *)anything,
	.ndo_set_rx_mode = (void *)anything,
};

static int __init start(void)
{
	return anything(NULL);
}

static void __exit stop(void)
{
}

module_init(start);
module_exit(stop);
MODULE_LICENSE("GPL");
END
# The run is incomplete, since the module has no work to do.
expect 3 run versatile --duration 1 --format json
report_has 'any(.blind_spots[]; .kind == "ignored-rules" and (.message | endswith("in anything()")))'
