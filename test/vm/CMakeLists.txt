lockgap_unit_tests(vm lockgap_vm)

set(folder_labels guest)

add_subdirectory(capacity)
add_subdirectory(drivers)
add_subdirectory(endurance)
add_subdirectory(faults)
add_subdirectory(mutation)
add_subdirectory(runtime)
add_subdirectory(table2)
add_subdirectory(twins)
add_subdirectory(unseen)
