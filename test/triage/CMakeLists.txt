lockgap_shell_test(triage.severity severity.sh LABELS slow)
lockgap_shell_test(triage.followed followed.sh LABELS slow)
set_tests_properties(triage.followed PROPERTIES TIMEOUT 5400)
