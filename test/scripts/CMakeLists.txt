lockgap_shell_test(scripts.check_includes check_includes.sh)

# The benchmarks compile it themselves. This keeps it compiling, and gives the linter its flags.
add_library(count_instructions OBJECT "${PROJECT_SOURCE_DIR}/scripts/benchmarks/lib/count_instructions.cpp")
