lockgap_unit_tests(scan lockgap_scan)

lockgap_shell_test(scan.inputs inputs.sh)
lockgap_shell_test(scan.kbuild_errors.6.1 kbuild_errors.sh ARGS 6.1)
lockgap_shell_test(scan.kbuild_errors.6.12 kbuild_errors.sh ARGS 6.12)
lockgap_shell_test(scan.patterns.6.1 patterns.sh ARGS 6.1)
lockgap_shell_test(scan.patterns.6.12 patterns.sh ARGS 6.12)
lockgap_shell_test(scan.tree.6.1 tree.sh ARGS 6.1)
lockgap_shell_test(scan.tree.6.12 tree.sh ARGS 6.12 LABELS slow)
