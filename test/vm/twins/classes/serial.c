// SPDX-License-Identifier: MIT OR GPL-2.0
/* The lock and the mutex of a UART port, each of which the core holds around some operations. */
#include <linux/serial_core.h>

#include "../harness.h"
#include "parent.h"

struct uart {
	spinlock_t lock;
	struct parent parent;
	struct uart_driver driver;
	struct uart_port port;
	int racy_after_unlock, racy_in_tx_empty, safe_under_port_lock;
	int racy_after_mutex, safe_under_port_mutex;
};

static struct uart *uart_of(struct uart_port *port)
{
	return container_of(port, struct uart, port);
}

static void line_start_tx(struct uart_port *port)
{
	uart_of(port)->racy_after_unlock++;
	uart_of(port)->safe_under_port_lock++;
#if SINCE(6, 10)
	kfifo_reset_out(&port->state->port.xmit_fifo);
#else
	uart_circ_clear(&port->state->xmit);
#endif
}

static void line_stop(struct uart_port *port)
{
	uart_of(port)->safe_under_port_lock++;
}

static void line_set_mctrl(struct uart_port *port, unsigned int lines)
{
	uart_of(port)->safe_under_port_lock++;
}

static unsigned int unused_get_mctrl(struct uart_port *port)
{
	return TIOCM_CAR;
}

static unsigned int line_tx_empty(struct uart_port *port)
{
	consume(uart_of(port)->racy_in_tx_empty);
	return TIOCSER_TEMT;
}

static int line_startup(struct uart_port *port)
{
	uart_of(port)->racy_after_mutex++;
	uart_of(port)->safe_under_port_mutex++;
	return 0;
}

static void line_shutdown(struct uart_port *port)
{
	uart_of(port)->safe_under_port_mutex++;
}

static void line_set_termios(struct uart_port *port, struct ktermios *new,
			     const struct ktermios *old)
{
	uart_of(port)->safe_under_port_mutex++;
	uart_update_timeout(port, new->c_cflag, 9600);
}

static const struct uart_ops line_ops = {
	.start_tx = line_start_tx,
	.stop_tx = line_stop,
	.stop_rx = line_stop,
	.set_mctrl = line_set_mctrl,
	.get_mctrl = unused_get_mctrl,
	.tx_empty = line_tx_empty,
	.startup = line_startup,
	.shutdown = line_shutdown,
	.set_termios = line_set_termios,
};

static int line_setup(struct uart *s)
{
	int error = parent_add(&s->parent, "twin_uart");

	if (error)
		return error;
	s->driver.driver_name = "twin_uart";
	s->driver.dev_name = "twin_uart";
	s->driver.nr = 1;
	error = uart_register_driver(&s->driver);
	if (error)
		goto remove_parent;
	s->port.dev = s->parent.dev;
	s->port.ops = &line_ops;
	s->port.type = PORT_16550;
	s->port.fifosize = 1;
	error = uart_add_one_port(&s->driver, &s->port);
	if (!error)
		return 0;
	uart_unregister_driver(&s->driver);
remove_parent:
	parent_remove(&s->parent);
	return error;
}

static void line_teardown(struct uart *s)
{
	uart_remove_one_port(&s->driver, &s->port);
	uart_unregister_driver(&s->driver);
	parent_remove(&s->parent);
}

static void take_uart_lock(struct uart *s)
{
	uart_port_lock_irq(&s->port);
	s->racy_in_tx_empty++;
	s->safe_under_port_lock++;
	uart_port_unlock_irq(&s->port);
	s->racy_after_unlock++;
}

static void take_uart_mutex(struct uart *s)
{
	scoped_guard(mutex, &s->port.state->port.mutex)
		s->safe_under_port_mutex++;
	s->racy_after_mutex++;
}

const struct twin serial_twins[] = {
	TWIN(uart, line_setup, take_uart_lock, take_uart_mutex, line_teardown),
	{}
};
