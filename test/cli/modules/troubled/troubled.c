// SPDX-License-Identifier: MIT OR GPL-2.0
/* Goes wrong while loading, in the way that its parameter names. */
#include <linux/module.h>

static char *trouble = "none";
module_param(trouble, charp, 0444);

int *troubled_nowhere;

static int __init troubled_init(void)
{
	if (!strcmp(trouble, "refuse")) {
		pr_err("troubled: no such hardware\n");
		return -ENODEV;
	}
	if (!strcmp(trouble, "oops"))
		WRITE_ONCE(*troubled_nowhere, 1);
	if (!strcmp(trouble, "dump"))
		dump_stack();
	WARN_ON(!strcmp(trouble, "warn"));
	return 0;
}
module_init(troubled_init);

static void __exit troubled_exit(void)
{
}
module_exit(troubled_exit);

MODULE_DESCRIPTION("A module that fails on request");
MODULE_LICENSE("Dual MIT/GPL");
