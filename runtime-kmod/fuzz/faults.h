/* SPDX-License-Identifier: MIT OR GPL-2.0 */
/* Decides which of the driver's calls fail. The pass has built the failure itself into the driver. */
#ifndef LOCKGAP_FAULTS_H
#define LOCKGAP_FAULTS_H

#include "abi.h"

void lg_faults_arm(const struct lockgap_fault faults[LOCKGAP_MAX_FAULTS]);

#endif
