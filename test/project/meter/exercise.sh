#!/bin/sh
# Reads and clears the meter while its thread runs. Nothing here calibrates it.
cd /sys/module/meter/parameters || exit
for _ in $(seq 40); do
	cat reading >/dev/null
	echo 1 >clear
	usleep 20000
done
