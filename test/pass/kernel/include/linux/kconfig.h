/* lockgap-cc finds the kernel's tree by this file. */
#define CONFIG_CC_HAS_NAMED_AS 1
