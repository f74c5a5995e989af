#!/bin/sh
# For twins that drive themselves: any other use of their devices would break their assumptions.
sleep "$LOCKGAP_DURATION"
