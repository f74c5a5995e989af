# shellcheck shell=sh
# Sourced by check.sh: what the findings must say.

each_finding spin_forms.racy_irqsave '.accesses |
	(.[0] | .function == "spin_each_form" and .locks == [] and .context == "task") and
	(.[1] | .function == "spin_hold" and .locks == ["spin_forms.lock"])'
each_finding rwsem_forms.racy_read '.accesses | map(.kind) == ["read", "write"]'
each_finding busy_mutex.racy '.accesses[0] | .function == "try_mutex" and .locks == []'
each_finding hand_over_hand.racy_outer \
	'[.accesses[].locks] | sort == [["hand_over_hand.inner"], ["hand_over_hand.lock"]]'
each_finding port.racy 'all(.accesses[]; .locks == ["port.lock"])'
each_finding read_locked.racy '.accesses[0] | .kind == "write" and .lock_details[0].mode == "shared"'
each_finding racy_global 'any(.accesses[]; .locks == ["globals_lock"])'
each_finding lists.racy_head \
	'.accesses[0] | .function == "add_and_delete" and (.file | endswith("wide_access.c"))'
each_finding taking_turns.racy '.accesses[0].function == "early_turn"'

# A handler has neither the locks nor the call path of the task that it interrupted.
each_finding soft_interrupted.racy '.accesses |
	(.[0] | .context == "softirq" and .locks == [] and
		[.call_path[].function] == ["interrupting_timer"]) and
	(.[1] | .context == "task" and .locks == ["soft_interrupted.task_lock"])'
each_finding hard_interrupted.racy '.accesses |
	(.[0] | .context == "hardirq" and .locks == [] and
		[.call_path[].function] == ["interrupting_hrtimer"]) and
	(.[1] | .context == "task" and .locks == ["hard_interrupted.task_lock"])'

holds all 'any(.findings[]; .variable == "net_device_stats.rx_packets")'
holds default '.stats.hidden >= 5'

each_finding null_check.racy '.harm | index("null-dereference")'
each_finding loop_condition.racy '.harm == []'
each_finding wall_clock.racy_minutes '.harm == ["inconsistency"]'
each_finding wall_clock.racy_seconds '.harm == ["inconsistency"]'
each_finding state_machine.racy '.harm == ["unprotected-write"]'
each_finding statistic.racy '.harm == [] and .likely_benign != null'
holds default '.findings[0].harm[0] == "use-after-free"'
holds default '[.findings[].variable] | index("null_check.racy") < index("state_machine.racy")'
holds default '[.findings[].likely_benign != null] | . == sort'
