find_package(nlohmann_json REQUIRED)
bpftrim_test(check bpftrim_check nlohmann_json::nlohmann_json)
target_sources(test_check PRIVATE ../object/toolchain.cpp)
add_dependencies(test_check bpftrim)
