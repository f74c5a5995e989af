// SPDX-License-Identifier: MIT OR GPL-2.0
#include <linux/module.h>
#include <pair.h>

static int __init pair_init(void)
{
	pr_info("pair: checksum %x\n", pair_checksum());
	return 0;
}
module_init(pair_init);

static void __exit pair_exit(void)
{
}
module_exit(pair_exit);

MODULE_DESCRIPTION("The upper of two modules");
MODULE_LICENSE("Dual MIT/GPL");
