// SPDX-License-Identifier: MIT OR GPL-2.0
#include "../harness.h"

extern const struct twin tty_twins[];
extern const struct twin serial_twins[];
extern const struct twin input_twins[];
extern const struct twin hid_twins[];
extern const struct twin drm_twins[];
extern const struct twin videobuf_twins[];
extern const struct twin i2c_twins[];
extern const struct twin spi_twins[];
extern const struct twin asoc_twins[];
extern const struct twin phy_twins[];

const struct twin *const twin_topics[] = {
	tty_twins,
	serial_twins,
	input_twins,
	hid_twins,
	drm_twins,
	videobuf_twins,
	i2c_twins,
	spi_twins,
	asoc_twins,
	phy_twins,
	NULL
};
