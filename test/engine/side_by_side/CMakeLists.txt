bpftrim_test(side_by_side bpftrim_pipeline bpftrim_traffic)
target_sources(test_side_by_side PRIVATE ../object/toolchain.cpp ../traffic/examples.cpp ../traffic/frames.cpp)
target_compile_definitions(test_side_by_side PRIVATE BPFTRIM_MULTIARCH="${CMAKE_LIBRARY_ARCHITECTURE}")
