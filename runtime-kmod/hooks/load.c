// SPDX-License-Identifier: MIT OR GPL-2.0
/* Reads a pointer that a rule follows. The driver may not have set it yet, so it must not fault. */
#include <linux/export.h>
#include <linux/mm.h>
#include <linux/uaccess.h>

#include "../compat.h"
#include "../tables/base.h"

static noinline unsigned long load_with_care(unsigned long address, unsigned long size)
{
	unsigned long value = 0;

	if (address < PAGE_SIZE || size > sizeof(value))
		return 0;
	return copy_from_kernel_nofault(&value, (void *)address, size) ? 0 : value;
}

unsigned long __lockgap_load(unsigned long address, unsigned long size)
{
	unsigned long word;

	if (likely(lg_faults_safely(address))) {
		__get_kernel_nofault(&word, (void *)address, unsigned long, fault);
		return word;
	}
fault:
	return load_with_care(address, size);
}
EXPORT_SYMBOL(__lockgap_load);
