add_library(lockgap_project STATIC baseline.cpp review.cpp settings.cpp suppression.cpp)
target_link_libraries(lockgap_project PUBLIC lockgap_finding)
