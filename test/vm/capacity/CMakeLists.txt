lockgap_shell_test(capacity.once crowded.sh ARGS 2 1 1 flows ring)

lockgap_shell_test(capacity.flows crowded.sh ARGS 2 10 9 flows LABELS slow)
lockgap_shell_test(capacity.ring crowded.sh ARGS 2 10 9 ring LABELS slow)
lockgap_shell_test(capacity.queues crowded.sh ARGS 16 10 9 queues LABELS slow)
