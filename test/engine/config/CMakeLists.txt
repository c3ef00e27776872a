bpftrim_test(config bpftrim_config)
target_sources(test_config PRIVATE ../object/toolchain.cpp)
