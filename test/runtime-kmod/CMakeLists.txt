set(structures clock.c intern.c lifetime.c lockset.c objects.c queue.c shadow.c window.c)
list(TRANSFORM structures PREPEND "${PROJECT_SOURCE_DIR}/runtime-kmod/tables/")
set(sanitizers -fsanitize=address,undefined -fno-sanitize-recover=all)

lockgap_unit_tests(runtime Threads::Threads)
target_sources(runtime_tests PRIVATE ${structures})
target_include_directories(runtime_tests SYSTEM PRIVATE shim)
# The tests themselves would take twice as long to compile with the sanitizers.
set_source_files_properties(${structures} PROPERTIES COMPILE_OPTIONS "-g;${sanitizers}")
target_link_options(runtime_tests PRIVATE ${sanitizers})
