#!/bin/sh
# Refuting takes eight good stalls, which on a busy host need longer than the other twins do.
sleep 18
