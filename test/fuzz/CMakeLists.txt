option(BPFTRIM_LIBFUZZER "Build bpftrim_fuzz with libFuzzer, ASan and UBSan" OFF)

add_executable(bpftrim_fuzz targets.cpp)
target_link_libraries(bpftrim_fuzz PRIVATE bpftrim_driver_check)

if(NOT BPFTRIM_LIBFUZZER)
  target_sources(bpftrim_fuzz PRIVATE replay.cpp)
  target_compile_options(bpftrim_fuzz PRIVATE -O0)
  add_dependencies(bpftrim_fuzz bpftrim)
  add_test(NAME fuzz COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/run.sh ${PROJECT_BINARY_DIR})
  return()
endif()

# Only the layers that read files are instrumented. The rest just has to link, and builds three times as fast without.
set(checks -O1 -g1 -fsanitize=fuzzer-no-link,address,undefined -fno-sanitize-recover=all -D_GLIBCXX_ASSERTIONS)
foreach(layer support bpf elf smt proof_step proof_seccomp passes_seccomp passes_specialize kernel workload formats formats_seccomp driver driver_check)
  target_compile_options(bpftrim_${layer} PRIVATE ${checks})
endforeach()
target_compile_options(bpftrim_fuzz PRIVATE ${checks})
target_link_options(bpftrim_fuzz PRIVATE -fsanitize=fuzzer,address,undefined)
