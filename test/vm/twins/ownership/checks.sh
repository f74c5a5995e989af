# shellcheck shell=sh
# Sourced by check.sh: what the findings must say.

each_finding reused_lock.racy 'all(.accesses[]; .locks == ["session.lock"])'
each_finding stack_command.racy '[.accesses[].function] == ["send_command", "run_command"]'
each_finding cpu_events.racy '[.accesses[].context] == ["task", "hardirq"]'
each_finding semaphores.racy_after_up '[.accesses[].locks] == [[], ["semaphores.binary"]]'
