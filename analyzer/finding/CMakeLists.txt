add_library(lockgap_finding STATIC
  crash.cpp exploration.cpp finding.cpp harm.cpp report.cpp rule.cpp)
target_link_libraries(lockgap_finding PUBLIC lockgap_support)
