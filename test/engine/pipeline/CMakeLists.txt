bpftrim_test(pipeline bpftrim_pipeline)
target_sources(test_pipeline PRIVATE ../object/toolchain.cpp)
target_compile_definitions(test_pipeline PRIVATE BPFTRIM_MULTIARCH="${CMAKE_LIBRARY_ARCHITECTURE}")
