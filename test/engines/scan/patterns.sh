#!/bin/sh
# patterns.sh LOCKGAP KERNEL: each member in patterns/ gets the verdict that its name asks for.
# shellcheck source=test/cli/common.sh
. "$(dirname "$0")/../../cli/common.sh"

named() {
	cat "$tests"/patterns/*.[ch] | grep -oE "\\b$1_[a-z_]+(\\[2\\]|:1| __guarded_by.*)?[,;]" | grep -oE '^[a-z_]+' | sort -u
}

# aliases.peer only links the objects of other patterns.
reported() {
	jq -r ".findings[] | select($1) | .variable | sub(\"^.*\\\\.\"; \"\") | rtrimstr(\"[]\")" out |
		grep -vx peer | sort -u
}

finding() {
	report_has "any(.findings[]; .variable == \"$1\" and ($2))"
}

expect 1 scan --kernel "$2" "$tests/patterns" --all --format json
report_has '.complete and .stats.files == 14 and .stats.recursive_functions == 1'
report_has '.stats.infeasible == 2 and all(.findings[]; .evidence == "static")'
named racy >wanted
reported '.hidden_by_default == null' | diff wanted - || fail "other members are shown than the racy ones"
named hidden >wanted
reported '.hidden_by_default != null' | diff wanted - || fail "other members are hidden than should be"

finding paths.racy_in_helper '.rule.locked_contexts == 2 and .rule.contexts == 3 and
	[.accesses[0].call_path[].function] == ["set_in_helper", "careless_caller", "careless_caller_ioctl"] and
	.accesses[0].source == "static void set_in_helper(struct paths *s) { s->racy_in_helper = 1; }" and
	.accesses[0].locks == [] and .accesses[1].locks == ["paths.lock"] and
	.accesses[1].lock_details[0].taken_at.function == "first_caller"'
finding life.racy_before_free_irq '[.accesses[].context] == ["task", "hardirq"]'
finding rules.racy_by_assertion '.rule.stated_by == "asserts" and .rule.contexts == 3'
finding aliases.racy_with_lock_in_owner '.rule.lock_place == "linked-object"'
finding aliases.racy_with_global_lock '.missing_lock == "table_lock"'
finding rules.racy_event '.harm[0] == "null-dereference"'
finding rules.racy_busy '.harm[0] == "infinite-loop"'
finding rules.racy_polled '.harm == []'
finding rules.racy_minutes '.harm == ["inconsistency"]'
finding locks.racy_plain '.severity_reason | contains("at most copies or prints the value")'
finding rules.racy_by_annotation '.rule.stated_by == "__guarded_by"'
finding overlaps.racy_half '.explanation | contains("the bytes of overlaps.word")'
while read -r filter members; do
	for member in $members; do
		report_has "[.findings[] | select(.variable | endswith(\".hidden_$member\")).hidden_by_default] |
			unique == [\"$filter\"]"
	done
done <<END
declared data_race read_once
hand-over before_submit after_failure after_kill while_awaited for_first_user after_last_user
indirect-call in_one_mode in_other_state
moving-node once_unlinked
other-instance in_other_queue in_other_ring in_other_protocol in_other_chip
owned-object in_own_buffer
ring in_slot behind_own_cursor
same-lock under_alias
set-up before_registering before_start while_opening
stable-pointer followed
state-flag once_disabled
suspended in_standby
teardown in_release
unknown-callback while_iterating untraced in_one_callback in_one_interface against_dead_code before_unlock in_service
weak-rule in_wide_section
END
hidden=$(jq -cS '[.findings[].hidden_by_default // empty] | group_by(.) | map({(.[0]): length}) | add' out)
expect 1 scan --kernel "$2" "$tests/patterns" --format json
report_has ".hidden == $hidden"

expect 1 scan --kernel "$2" "$tests/patterns" --threshold 0.4 --format json
finding rules.racy_without_majority true
report_has '.stats.hidden > 0 and all(.findings[]; .hidden_by_default == null)'
expect 1 scan --kernel "$2" "$tests/patterns" --threshold 0.9 --unfold
grep -q rules.racy_without_majority out && fail "1 of 2 contexts passed for more than 0.9"
grep -q locks.racy_plain out && fail "3 of 4 contexts passed for more than 0.9"
contains out "is rules.lock: locked in 1 of 3 calling contexts, and stated by asserts"

expect 0 rules --kernel "$2" "$tests/patterns"
contains out "locks.racy_plain needs locks.lock: locked in 3 of 4 calling contexts"
expect 0 rules --kernel "$2" "$tests/patterns" --guarded-by
contains out "struct locks: racy_plain __guarded_by(&lock);"
contains out "struct aliases: racy_pointee __pt_guarded_by(&lock);"
contains out "racy_global __guarded_by(&table_lock);"
