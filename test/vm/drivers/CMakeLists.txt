set(race_e100 nic.flags e100_watchdog e100_configure nic.cb_lock)
set(race_e1000e e1000_mac_info.tx_packet_delta e1000e_update_adaptive e1000e_update_stats
  e1000_adapter.stats64_lock)
set(race_snd-aloop loopback_pcm.buf_pos print_dpcm_info bytepos_finish loopback_cable.lock)

foreach(kernel IN ITEMS 6.1 6.12)
  foreach(profile IN ITEMS e100 e1000e snd-aloop)
    lockgap_shell_test(drivers.${profile}.${kernel} known_race.sh
      ARGS ${profile} ${kernel} overlapped ${race_${profile}})
    lockgap_shell_test(drivers.${profile}.${kernel}.every_time known_race.sh
      ARGS ${profile} ${kernel} overlapped ${race_${profile}} 10 10 LABELS slow)
  endforeach()
  lockgap_shell_test(drivers.verdicts.${kernel} judge.sh ARGS ${kernel} LABELS slow)
endforeach()

lockgap_shell_test(drivers.e1000e.latest known_race.sh ARGS e1000e latest overlapped ${race_e1000e})
foreach(kernel IN ITEMS 6.12-rt 6.12-arm64)
  lockgap_shell_test(drivers.e1000e.${kernel} known_race.sh
    ARGS e1000e ${kernel} overlapped ${race_e1000e} LABELS slow)
endforeach()
lockgap_shell_test(drivers.mainline mainline.sh LABELS slow)

foreach(profile IN ITEMS e100 e1000e)
  lockgap_shell_test(drivers.${profile}.witnessed known_race.sh
    ARGS ${profile} 6.1 witnessed ${race_${profile}} 10 9 LABELS slow)
endforeach()
lockgap_shell_test(drivers.fixed_e100 fixed_e100.sh LABELS slow)

lockgap_shell_test(drivers.busy_host busy_host.sh LABELS slow)
lockgap_shell_test(drivers.vivid vivid.sh LABELS slow)
