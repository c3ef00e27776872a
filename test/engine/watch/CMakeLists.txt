pkg_check_modules(LIBBPF REQUIRED IMPORTED_TARGET libbpf)

# The benchmarks use this too.
add_library(bpftrim_watch_stage STATIC rig/stage.cpp)
target_include_directories(bpftrim_watch_stage PUBLIC ${PROJECT_SOURCE_DIR}/test/engine)
target_compile_options(bpftrim_watch_stage PRIVATE -O0)
target_link_libraries(bpftrim_watch_stage PUBLIC bpftrim_watch PkgConfig::LIBBPF)

add_executable(bpftrim_watch_drill rig/drill.cpp rig/hook_probe.cpp rig/ledger.cpp)
target_compile_options(bpftrim_watch_drill PRIVATE -O0)
target_link_libraries(bpftrim_watch_drill PRIVATE bpftrim_watch_stage)

bpftrim_test(watch bpftrim_watch_stage)
target_sources(test_watch PRIVATE ../object/toolchain.cpp ../hooks/hook_guest.cpp)
target_compile_definitions(test_watch PRIVATE BPFTRIM_MULTIARCH="${CMAKE_LIBRARY_ARCHITECTURE}")
add_dependencies(test_watch bpftrim bpftrim_watch_drill)
if(TARGET bpftrim_hook_rig)
  add_dependencies(test_watch bpftrim_hook_rig)
endif()
