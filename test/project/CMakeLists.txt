lockgap_unit_tests(project lockgap_project lockgap_report)

lockgap_shell_test(project.adoption adoption.sh LABELS guest)
lockgap_shell_test(project.baselines baselines.sh)
lockgap_shell_test(project.formats formats.sh LABELS explore)
lockgap_shell_test(project.settings settings.sh)
