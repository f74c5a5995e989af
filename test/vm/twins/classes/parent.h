/* SPDX-License-Identifier: MIT OR GPL-2.0 */
#ifndef TWINS_PARENT_H
#define TWINS_PARENT_H

#include <linux/platform_device.h>

/* A device to hang a fake one from. It is bound, because ASoC and phylib look at its driver. */
struct parent {
	struct platform_driver driver;
	struct device *dev;
};

int parent_add(struct parent *parent, const char *name);
void parent_remove(struct parent *parent);

#endif
