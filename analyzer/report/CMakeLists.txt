lockgap_library(report .)
target_link_libraries(lockgap_report PUBLIC lockgap_finding)
target_compile_definitions(lockgap_report PRIVATE "LOCKGAP_VERSION=\"${PROJECT_VERSION}\"")
# Optimising the JSON library any further is slow, and gains little.
target_compile_options(lockgap_report PRIVATE -O1)
lockgap_resources(. page.html)
