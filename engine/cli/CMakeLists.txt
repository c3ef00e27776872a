find_package(CLI11 REQUIRED)
find_package(nlohmann_json REQUIRED)

file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_executable(bpftrim ${sources})
target_compile_definitions(bpftrim PRIVATE BPFTRIM_VERSION="${PROJECT_VERSION}")
target_link_libraries(bpftrim PRIVATE bpftrim_check bpftrim_equivalence bpftrim_watch CLI11::CLI11
                                      nlohmann_json::nlohmann_json)
# These are mostly library templates that run once.
set_source_files_properties(
  bench_json.cpp check_json.cpp command_flags.cpp compare_command.cpp declared_output.cpp fuse_output.cpp main.cpp
  report_json.cpp seccomp_output.cpp specialize_json.cpp watch_flags.cpp watch_output.cpp
  PROPERTIES COMPILE_OPTIONS -O0)
if(BPFTRIM_ONE_OFF_BUILD)
  target_compile_options(bpftrim PRIVATE -O0)
endif()
