foreach(set IN ITEMS second third)
  lockgap_shell_test(unseen.${set} judge.sh ARGS ${set} LABELS slow)
endforeach()
