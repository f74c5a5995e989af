/* SPDX-License-Identifier: MIT */
/*
 * Included right after kconfig.h, to take back what the kernel's configuration
 * found out about gcc and is not true of clang.
 */

/* clang drops the %gs prefix of gcc's named address spaces, and per-CPU accesses oops. */
#undef CONFIG_CC_HAS_NAMED_AS
#undef CONFIG_USE_X86_SEG_SUPPORT
