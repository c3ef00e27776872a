find_package(nlohmann_json REQUIRED)
bpftrim_test(cli bpftrim_kernel nlohmann_json::nlohmann_json)
add_dependencies(test_cli bpftrim)
