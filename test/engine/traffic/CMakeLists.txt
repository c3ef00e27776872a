bpftrim_test(traffic bpftrim_traffic)
target_sources(test_traffic PRIVATE ../object/toolchain.cpp)
target_compile_definitions(test_traffic PRIVATE BPFTRIM_MULTIARCH="${CMAKE_LIBRARY_ARCHITECTURE}")
