bpftrim_test(equivalence bpftrim_equivalence)
target_sources(test_equivalence PRIVATE ../object/toolchain.cpp)
target_compile_definitions(test_equivalence PRIVATE BPFTRIM_MULTIARCH="${CMAKE_LIBRARY_ARCHITECTURE}")
