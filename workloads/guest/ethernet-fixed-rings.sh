#!/bin/sh
# The Ethernet workload, for a driver whose rings must not be resized.

ETHERNET_QUIRKS=fixed-rings exec ethernet.sh
