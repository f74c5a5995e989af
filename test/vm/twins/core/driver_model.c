// SPDX-License-Identifier: MIT OR GPL-2.0
/* The device lock, which the core holds around probe and remove but not around attributes. */
#include <linux/platform_device.h>

#include "../harness.h"

struct board {
	spinlock_t lock;
	struct platform_device *pdev;
	int racy_after_unlock, racy_in_attribute, safe_under_device_lock, safe_while_unbound;
};

static struct board *board_of(struct device *dev)
{
	return *(struct board **)dev_get_platdata(dev);
}

static ssize_t state_show(struct device *dev, struct device_attribute *attribute, char *text)
{
	struct board *s = board_of(dev);

	return sysfs_emit(text, "%d %d\n", s->racy_in_attribute, s->safe_while_unbound);
}
static DEVICE_ATTR_RO(state);

static struct attribute *board_attrs[] = { &dev_attr_state.attr, NULL };
ATTRIBUTE_GROUPS(board);

static void change_binding(struct board *s)
{
	s->racy_after_unlock++;
	s->safe_under_device_lock++;
	s->safe_while_unbound++;
}

static int board_probe(struct platform_device *pdev)
{
	change_binding(board_of(&pdev->dev));
	return 0;
}

static void board_remove(struct platform_device *pdev)
{
	change_binding(board_of(&pdev->dev));
}

static struct platform_driver board_driver = {
	.probe = board_probe,
#if SINCE(6, 11)
	.remove = board_remove,
#else
	.remove_new = board_remove,
#endif
	.driver = { .name = "twin_board", .dev_groups = board_groups },
};

static int board_setup(struct board *s)
{
	int error = platform_driver_register(&board_driver);

	if (error)
		return error;
	s->pdev = platform_device_register_data(NULL, "twin_board", PLATFORM_DEVID_NONE, &s,
						sizeof(s));
	if (IS_ERR(s->pdev))
		platform_driver_unregister(&board_driver);
	return PTR_ERR_OR_ZERO(s->pdev);
}

static void take_device_lock(struct board *s)
{
	device_lock(&s->pdev->dev);
	s->safe_under_device_lock++;
	s->racy_in_attribute++;
	device_unlock(&s->pdev->dev);
	s->racy_after_unlock++;
}

static void board_teardown(struct board *s)
{
	platform_device_unregister(s->pdev);
	platform_driver_unregister(&board_driver);
}

const struct twin driver_model_twins[] = {
	TWIN(board, board_setup, take_device_lock, NULL, board_teardown),
	{}
};
