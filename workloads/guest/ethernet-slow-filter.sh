#!/bin/sh
# The Ethernet workload, for a device that stops receiving for a while after each change to its
# receive filter. Such changes are kept to the stretches in which the link is disrupted anyway.

ETHERNET_QUIRKS=slow-filter exec ethernet.sh
