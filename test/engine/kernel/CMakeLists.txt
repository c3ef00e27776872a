bpftrim_test(kernel bpftrim_kernel)
target_sources(test_kernel PRIVATE ../object/toolchain.cpp)
target_compile_definitions(test_kernel PRIVATE BPFTRIM_MULTIARCH="${CMAKE_LIBRARY_ARCHITECTURE}")
