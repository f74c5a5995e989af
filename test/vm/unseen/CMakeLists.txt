foreach(set IN ITEMS second third fourth fifth sixth seventh eighth ninth)
  lockgap_shell_test(unseen.${set} judge.sh ARGS ${set} LABELS slow)
endforeach()
