/* SPDX-License-Identifier: MIT OR GPL-2.0 */
unsigned int pair_checksum(void);
