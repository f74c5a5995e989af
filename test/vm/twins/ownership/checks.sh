# shellcheck shell=sh
# Sourced by check.sh: what the findings must say.

each_finding reused_lock.racy 'all(.accesses[]; .locks == ["session.lock"])'
each_finding stack_command.racy '[.accesses[].function] == ["send_command", "run_command"]'
each_finding cpu_events.racy '[.accesses[].context] == ["task", "hardirq"]'
each_finding semaphores.racy_after_up '[.accesses[].locks] == [[], ["semaphores.binary"]]'

for variable in picture.safe last_reference.safe drained.safe_after_atomic drained.safe_after_count \
	element.safe port.safe_once_inserted port.safe_once_removed leaf.safe chained.safe \
	tag_map.safe_with_plain tag_map.safe_with_atomic lent_page.safe slot.safe; do
	hidden_as $variable '[]'
done
hidden_as parcel.safe_link '["moving-node"]'
