find_package(nlohmann_json REQUIRED)
bpftrim_test(cli bpftrim_kernel nlohmann_json::nlohmann_json)
target_sources(test_cli PRIVATE ../object/toolchain.cpp ../traffic/sample_files.cpp)
add_dependencies(test_cli bpftrim)
