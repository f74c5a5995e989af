/* SPDX-License-Identifier: MIT OR GPL-2.0 */
/* Follows the kernel's allocators, so that memory which is reused has no history. */
#ifndef LOCKGAP_ALLOCATORS_H
#define LOCKGAP_ALLOCATORS_H

int lg_allocators_start(void);
void lg_allocators_stop(void);

#endif
