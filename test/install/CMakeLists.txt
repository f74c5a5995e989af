set(folder_labels install)

lockgap_shell_test(install.prefix prefix.sh)
lockgap_shell_test(install.deb deb.sh)
lockgap_shell_test(install.dkms dkms.sh LABELS slow)
lockgap_shell_test(install.newest_llvm newest_llvm.sh LABELS slow)
foreach(package IN ITEMS v4l2loopback dahdi)
  lockgap_shell_test(install.${package} out_of_tree.sh ARGS ${package} LABELS slow)
endforeach()
