// SPDX-License-Identifier: MIT OR GPL-2.0
/* The I2C bus lock, which the core holds around a transfer and a driver may take itself. */
#include <linux/delay.h>
#include <linux/i2c.h>

#include "../harness.h"

struct i2c_host {
	spinlock_t lock;
	struct i2c_adapter adapter;
	int racy_after_transfer, safe_between_transfers;
	int racy_after_unlock, safe_under_bus_lock;
};

static int host_transfer(struct i2c_adapter *adapter, struct i2c_msg *messages, int count)
{
	struct i2c_host *s = container_of(adapter, struct i2c_host, adapter);

	locked(s) {
		s->racy_after_transfer++;
		s->safe_between_transfers++;
		s->racy_after_unlock++;
		s->safe_under_bus_lock++;
	}
	s->safe_between_transfers++;
	/* So that others have to wait for the lock, which takes another way through it. */
	usleep_range(500, 1000);
	return count;
}

static u32 host_functionality(struct i2c_adapter *adapter)
{
	return I2C_FUNC_I2C;
}

static const struct i2c_algorithm host_algorithm = {
	.master_xfer = host_transfer,
	.functionality = host_functionality,
};

static int host_setup(struct i2c_host *s)
{
	strscpy(s->adapter.name, "twin_i2c", sizeof(s->adapter.name));
	s->adapter.algo = &host_algorithm;
	return i2c_add_adapter(&s->adapter);
}

static void host_teardown(struct i2c_host *s)
{
	i2c_del_adapter(&s->adapter);
}

static void send_byte(struct i2c_host *s)
{
	u8 byte = 0;
	struct i2c_msg message = { .addr = 0x10, .len = 1, .buf = &byte };

	i2c_transfer(&s->adapter, &message, 1);
	s->racy_after_transfer++;
}

static void take_bus_lock(struct i2c_host *s)
{
	i2c_lock_bus(&s->adapter, I2C_LOCK_SEGMENT);
	s->safe_under_bus_lock++;
	i2c_unlock_bus(&s->adapter, I2C_LOCK_SEGMENT);
	s->racy_after_unlock++;
}

const struct twin i2c_twins[] = {
	TWIN(i2c_host, host_setup, send_byte, send_byte, host_teardown),
	TWIN(i2c_host, host_setup, send_byte, take_bus_lock, host_teardown),
	{}
};
