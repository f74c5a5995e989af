#!/bin/sh
# Only a stall shows a free to race, so it gets more time than the other twins.
sleep 10
