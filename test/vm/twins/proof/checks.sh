# shellcheck shell=sh
# Sourced by check.sh: what the stalls must come to.

hidden_as unknown_lock.refuted '["refuted"]'
hidden_as by_chance.incidental '["incidental-lock"]'
holds all 'all(.findings[] | select(.variable == "by_chance.incidental") | .accesses[];
	[.observed_locks[] | .name, .taken_in] == ["callers_mutex", "call_under_mutex"])'
each_finding starved.racy '.proof == "witnessed"'
each_finding lockstep.racy '.proof == "too-few-chances"'
each_finding timer_pair.racy '.proof == "too-few-chances"'
