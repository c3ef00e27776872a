pkg_check_modules(LIBBPF REQUIRED IMPORTED_TARGET libbpf)
bpftrim_test(specialize bpftrim_specialize PkgConfig::LIBBPF)
target_sources(test_specialize PRIVATE ../fuse/sources.cpp ../kernel/each_kernel.cpp ../object/toolchain.cpp
                                       ../traffic/deployments.cpp ../traffic/examples.cpp
                                       ../traffic/frames.cpp ../traffic/sample_files.cpp)
target_compile_definitions(test_specialize PRIVATE BPFTRIM_MULTIARCH="${CMAKE_LIBRARY_ARCHITECTURE}")
