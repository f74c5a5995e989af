// SPDX-License-Identifier: MIT OR GPL-2.0
/* The mutex of a tty port, which the core holds to activate it and to shut it down. */
#include <linux/module.h>
#include <linux/tty.h>
#include <linux/tty_driver.h>

#include "../harness.h"

struct terminal {
	spinlock_t lock;
	struct tty_driver *driver;
	struct tty_port port;
	int racy_after_unlock, racy_in_open, safe_under_port_mutex;
	int safe_from_tty_to_tty;
};

static void terminal_shutdown(struct tty_port *port)
{
	struct terminal *s = container_of(port, struct terminal, port);

	s->racy_after_unlock++;
	s->safe_under_port_mutex++;
}

static int terminal_activate(struct tty_port *port, struct tty_struct *tty)
{
	container_of(port, struct terminal, port)->safe_under_port_mutex++;
	return 0;
}

static int terminal_open(struct tty_struct *tty, struct file *file)
{
	container_of(tty->port, struct terminal, port)->racy_in_open++;
	container_of(tty->port, struct terminal, port)->safe_from_tty_to_tty++;
	return tty_port_open(tty->port, tty, file);
}

static void terminal_close(struct tty_struct *tty, struct file *file)
{
	tty_port_close(tty->port, tty, file);
	container_of(tty->port, struct terminal, port)->safe_from_tty_to_tty++;
}

static const struct tty_operations terminal_ops = {
	.open = terminal_open,
	.close = terminal_close,
};

static const struct tty_port_operations terminal_port_ops = {
	.activate = terminal_activate,
	.shutdown = terminal_shutdown,
};

static void terminal_free(struct terminal *s)
{
	tty_driver_kref_put(s->driver);
	tty_port_destroy(&s->port);
}

static int terminal_setup(struct terminal *s)
{
	int error;

	s->driver = tty_alloc_driver(1, TTY_DRIVER_REAL_RAW);
	if (IS_ERR(s->driver))
		return PTR_ERR(s->driver);
	s->driver->name = "twin_tty";
	s->driver->type = TTY_DRIVER_TYPE_SERIAL;
	s->driver->init_termios = tty_std_termios;
	tty_set_operations(s->driver, &terminal_ops);
	tty_port_init(&s->port);
	s->port.ops = &terminal_port_ops;
	tty_port_link_device(&s->port, s->driver, 0);
	error = tty_register_driver(s->driver);
	if (error)
		terminal_free(s);
	return error;
}

static void terminal_teardown(struct terminal *s)
{
	tty_unregister_driver(s->driver);
	terminal_free(s);
}

static void take_port_mutex(struct terminal *s)
{
	scoped_guard(mutex, &s->port.mutex) {
		s->racy_in_open++;
		s->safe_under_port_mutex++;
	}
	s->racy_after_unlock++;
}

const struct twin tty_twins[] = {
	TWIN(terminal, terminal_setup, take_port_mutex, NULL, terminal_teardown),
	{}
};
