foreach(set IN ITEMS first second)
  lockgap_shell_test(unseen.${set} judge.sh ARGS ${set} LABELS slow)
endforeach()
