// SPDX-License-Identifier: MIT OR GPL-2.0
/* The HID core passes on one report at a time, and opens and closes the transport under a mutex. */
#include <linux/hid.h>
#include <linux/module.h>

#include "../harness.h"

#define SENSOR_VENDOR 0xf1f1
#define SENSOR_PRODUCT 1

struct sensor {
	spinlock_t lock;
	struct hid_device *hid;
	int racy_after_report, safe_between_reports;
	int racy_after_close, safe_open_and_close;
};

static int sensor_parse(struct hid_device *hid)
{
	u8 descriptor[] = {
		0x06, 0x00, 0xff, 0x09, 0x01, 0xa1, 0x01,	/* a vendor's collection */
		0x09, 0x01, 0x75, 0x08, 0x95, 0x01, 0x81, 0x02,	/* one byte of input */
		0xc0,
	};

	return hid_parse_report(hid, descriptor, sizeof(descriptor));
}

static int sensor_start(struct hid_device *hid)
{
	return 0;
}

static void sensor_stop(struct hid_device *hid)
{
}

static int sensor_open(struct hid_device *hid)
{
	struct sensor *s = hid->driver_data;

	s->racy_after_close++;
	s->safe_open_and_close++;
	return 0;
}

static void sensor_close(struct hid_device *hid)
{
	struct sensor *s = hid->driver_data;

	locked(s)
		s->safe_open_and_close++;
}

static int unused_raw_request(struct hid_device *hid, unsigned char number, u8 *data, size_t size,
			      unsigned char type, int request)
{
	return -EIO;
}

static struct hid_ll_driver sensor_transport = {
	.parse = sensor_parse,
	.start = sensor_start,
	.stop = sensor_stop,
	.open = sensor_open,
	.close = sensor_close,
	.raw_request = unused_raw_request,
};

static int sensor_raw_event(struct hid_device *hid, struct hid_report *report, u8 *data, int size)
{
	struct sensor *s = hid->driver_data;

	locked(s) {
		s->racy_after_report++;
		s->safe_between_reports++;
	}
	s->safe_between_reports++;
	return 0;
}

static const struct hid_device_id sensor_ids[] = {
	{ HID_DEVICE(BUS_VIRTUAL, HID_GROUP_ANY, SENSOR_VENDOR, SENSOR_PRODUCT) },
	{}
};

static struct hid_driver sensor_driver = {
	.name = "twin_sensor",
	.id_table = sensor_ids,
	.raw_event = sensor_raw_event,
};

static int sensor_count;

static void sensor_teardown(struct sensor *s)
{
	if (!IS_ERR(s->hid))
		hid_destroy_device(s->hid);
	if (!--sensor_count)
		hid_unregister_driver(&sensor_driver);
}

static int sensor_setup(struct sensor *s)
{
	int error = sensor_count ? 0 : hid_register_driver(&sensor_driver);

	if (error)
		return error;
	sensor_count++;
	s->hid = hid_allocate_device();
	error = PTR_ERR_OR_ZERO(s->hid);
	if (!error) {
		s->hid->ll_driver = &sensor_transport;
		s->hid->driver_data = s;
		s->hid->bus = BUS_VIRTUAL;
		s->hid->vendor = SENSOR_VENDOR;
		s->hid->product = SENSOR_PRODUCT;
		error = hid_add_device(s->hid);
	}
	if (error)
		sensor_teardown(s);
	return error;
}

static void send_report(struct sensor *s)
{
	u8 report[1] = {};

	hid_input_report(s->hid, HID_INPUT_REPORT, report, sizeof(report), 1);
	s->racy_after_report++;
}

static void open_and_close(struct sensor *s)
{
	if (!hid_hw_open(s->hid))
		hid_hw_close(s->hid);
	s->racy_after_close++;
}

const struct twin hid_twins[] = {
	TWIN(sensor, sensor_setup, send_report, send_report, sensor_teardown),
	TWIN(sensor, sensor_setup, open_and_close, open_and_close, sensor_teardown),
	{}
};
