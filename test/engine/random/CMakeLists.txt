bpftrim_test(random bpftrim_pipeline bpftrim_specialize)
target_sources(test_random PRIVATE ../object/toolchain.cpp ../side_by_side/sabotage.cpp)
add_dependencies(test_random bpftrim)
