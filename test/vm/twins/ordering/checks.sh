# shellcheck shell=sh
# Sourced by check.sh: what the findings must say.

each_finding flushed_work.racy '[.accesses[].function] == ["flush_wrong_then_right", "flushed_function"]'
each_finding stopped_timer.racy '[.accesses[].context] == ["task", "softirq"]'
# shellcheck disable=SC2154 # from check.sh
each_finding stopped_hrtimer.racy "[.accesses[].context] == [\"task\", \"$hrtimer_context\"]"
each_finding polled.racy '.accesses[1] | .context == "softirq" and .function == "poll_function"'
each_finding freed_irq.racy '.accesses[1].locks == ["freed_irq.lock"]'
each_finding client.racy_after_publication '.accesses[0].function == "publish_then_remove"'
