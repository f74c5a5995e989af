add_library(lockgap_knowledge STATIC knowledge.cpp object.cpp)
set(rows
  rows_driver_model.cpp rows_life_cycle.cpp rows_locks.cpp rows_media.cpp rows_memory.cpp
  rows_net.cpp rows_ordering.cpp rows_sound.cpp)
target_sources(lockgap_knowledge PRIVATE ${rows})
# The rows run once, and optimising their initialisers would take longer than all the rest.
set_source_files_properties(${rows} PROPERTIES COMPILE_OPTIONS -O0)
set_target_properties(lockgap_knowledge PROPERTIES POSITION_INDEPENDENT_CODE ON)
