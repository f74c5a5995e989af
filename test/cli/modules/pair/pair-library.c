// SPDX-License-Identifier: MIT OR GPL-2.0
#include <linux/crc-itu-t.h>
#include <linux/module.h>
#include <pair.h>

/* The checksum comes from a stock module, which must be loaded too. */
unsigned int pair_checksum(void)
{
	return crc_itu_t(0, "123456789", 9);
}
EXPORT_SYMBOL_GPL(pair_checksum);

MODULE_DESCRIPTION("The lower of two modules");
MODULE_LICENSE("Dual MIT/GPL");
