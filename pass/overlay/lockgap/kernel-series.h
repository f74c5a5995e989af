/* Tells the plugins which kernel this is, so that they can choose its rules. */
#if __has_include(<generated/uapi/linux/version.h>)
#include <generated/uapi/linux/version.h>

#define LOCKGAP_TEXT(number) #number
#define LOCKGAP_SERIES(version, patch_level) LOCKGAP_TEXT(version) "." LOCKGAP_TEXT(patch_level)

__asm__("# lockgap series " LOCKGAP_SERIES(LINUX_VERSION_MAJOR, LINUX_VERSION_PATCHLEVEL));

#undef LINUX_VERSION_CODE
#undef KERNEL_VERSION
#endif
