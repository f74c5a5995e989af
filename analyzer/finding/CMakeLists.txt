add_library(lockgap_finding STATIC finding.cpp report.cpp)
target_link_libraries(lockgap_finding PUBLIC lockgap_support)
