lockgap_library(project .)
target_link_libraries(lockgap_project PUBLIC lockgap_finding)
