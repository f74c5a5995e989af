#!/bin/sh
# patterns.sh LOCKGAP KERNEL: each member in patterns/ gets the verdict that its name asks for.
# shellcheck source=test/cli/common.sh
. "$(dirname "$0")/../../cli/common.sh"

named() {
	cat "$tests"/patterns/*.[ch] | grep -oE "\\b$1_[a-z_]+(\\[2\\])?[,;]" | grep -oE '^[a-z_]+' | sort -u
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
report_has '.complete and .stats.files == 10 and .stats.recursive_functions == 1'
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
report_has 'all(.findings[] | select(.variable | test("^owned.hidden_(?!while_iterating)")); .hidden_by_default == "hand-over")'
finding rules.hidden_read_once '.hidden_by_default == "declared"'

expect 1 scan --kernel "$2" "$tests/patterns" --threshold 0.4 --format json
finding rules.hidden_below_threshold true
report_has '.stats.hidden > 0 and all(.findings[]; .hidden_by_default == null)'
expect 1 scan --kernel "$2" "$tests/patterns" --threshold 0.9 --unfold
grep -q locks.racy_plain out && fail "3 of 4 contexts passed for more than 0.9"
contains out "is rules.lock: locked in 1 of 3 calling contexts, and stated by asserts"

expect 0 rules --kernel "$2" "$tests/patterns"
contains out "locks.racy_plain needs locks.lock: locked in 3 of 4 calling contexts"
expect 0 rules --kernel "$2" "$tests/patterns" --guarded-by
contains out "struct locks: racy_plain __guarded_by(&lock);"
contains out "struct aliases: racy_pointee __pt_guarded_by(&lock);"
contains out "racy_global __guarded_by(&table_lock);"
