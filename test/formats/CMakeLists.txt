lockgap_shell_test(formats.released released.sh LABELS explore)
