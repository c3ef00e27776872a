find_package(nlohmann_json REQUIRED)
pkg_check_modules(LIBSECCOMP REQUIRED IMPORTED_TARGET libseccomp)

# The benchmarks use this too.
add_library(bpftrim_seccomp_rig STATIC rig/policies.cpp rig/sandbox.cpp)
target_include_directories(bpftrim_seccomp_rig PUBLIC ${PROJECT_SOURCE_DIR}/test/engine)
target_link_libraries(bpftrim_seccomp_rig PUBLIC bpftrim_seccomp PRIVATE PkgConfig::LIBSECCOMP)

bpftrim_test(seccomp bpftrim_seccomp_rig nlohmann_json::nlohmann_json)
add_dependencies(test_seccomp bpftrim)
