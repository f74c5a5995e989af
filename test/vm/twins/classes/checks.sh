# shellcheck shell=sh
# Sourced by check.sh.

# A rule must be what silences a safe member, and not a filter or a stall.
holds all 'all(.findings[]; .variable | test("\\.safe") | not)'
