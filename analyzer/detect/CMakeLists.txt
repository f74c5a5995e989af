add_library(lockgap_detect STATIC
  analyze.cpp confirmation.cpp coverage.cpp explanation.cpp field_use.cpp races.cpp
  safe_patterns.cpp trace.cpp triage.cpp)
target_link_libraries(lockgap_detect PUBLIC lockgap_log PRIVATE fmt::fmt)
