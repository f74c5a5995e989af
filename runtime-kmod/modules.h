/* SPDX-License-Identifier: MIT OR GPL-2.0 */
/* Takes in each instrumented module before its first instruction runs. */
#ifndef LOCKGAP_MODULES_H
#define LOCKGAP_MODULES_H

int lg_modules_start(void);
void lg_modules_stop(void);

#endif
