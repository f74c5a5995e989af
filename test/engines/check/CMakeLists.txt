lockgap_unit_tests(check lockgap_check trace_recording)

file(GLOB profiles CONFIGURE_DEPENDS "${PROJECT_SOURCE_DIR}/workloads/profiles/*.toml")
foreach(file IN LISTS profiles)
  cmake_path(GET file STEM profile)
  lockgap_shell_test(check.${profile} profile.sh ARGS ${profile} LABELS guest slow check)
endforeach()
