#!/bin/sh
# Runs in the guest, and makes the core open the terminals and both streams of the sound card.
stop=/tmp/stop

# repeat FUNCTION
repeat() {
	while [ ! -e $stop ]; do
		"$1"
		sleep 0.5
	done
}

use_outputs() {
	true >/dev/twin_tty0
	# Another task, and another tty_struct.
	(true >/dev/twin_tty0)
	echo >/dev/twin_uart0
	true >/dev/snd/pcmC0D0p
}

use_input() {
	true </dev/snd/pcmC0D0c
}

repeat use_outputs &
repeat use_input &
sleep "$LOCKGAP_DURATION"
: >$stop
wait
