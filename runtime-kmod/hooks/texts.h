/* SPDX-License-Identifier: MIT OR GPL-2.0 */
/* Where the instrumented modules' code lies, to tell their calls from the core's. */
#ifndef LOCKGAP_TEXTS_H
#define LOCKGAP_TEXTS_H

#include <linux/types.h>

#define LG_MAX_MODULES 64

enum lg_text_kind { LG_TEXT, LG_INIT_TEXT, LG_TEXT_KINDS };

/* @module is below LG_MAX_MODULES. A size of 0 takes the range away. One caller at a time. */
void lg_texts_set(unsigned int module, enum lg_text_kind kind, unsigned long start,
		  unsigned long size);
bool lg_texts_contain(unsigned long address);

#endif
