// SPDX-License-Identifier: MIT OR GPL-2.0
#include <linux/module.h>

#include "parent.h"

int parent_add(struct parent *parent, const char *name)
{
	struct platform_device *pdev;
	int error;

	parent->driver.driver.name = name;
	error = platform_driver_register(&parent->driver);
	if (error)
		return error;
	pdev = platform_device_register_simple(name, PLATFORM_DEVID_NONE, NULL, 0);
	if (IS_ERR(pdev)) {
		platform_driver_unregister(&parent->driver);
		return PTR_ERR(pdev);
	}
	parent->dev = &pdev->dev;
	return 0;
}

void parent_remove(struct parent *parent)
{
	platform_device_unregister(to_platform_device(parent->dev));
	platform_driver_unregister(&parent->driver);
}
