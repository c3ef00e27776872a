find_package(CLI11 REQUIRED)
find_package(GTest REQUIRED)
find_package(nlohmann_json REQUIRED)

file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_executable(bpftrim_bench ${sources} ../engine/object/toolchain.cpp ../engine/traffic/examples.cpp
                             ../engine/traffic/frames.cpp ../engine/traffic/sample_files.cpp)
target_compile_options(bpftrim_bench PRIVATE -O0)
target_compile_definitions(bpftrim_bench PRIVATE BPFTRIM_SOURCE_DIR="${PROJECT_SOURCE_DIR}"
                                                 BPFTRIM_BINARY_DIR="${PROJECT_BINARY_DIR}"
                                                 BPFTRIM_MULTIARCH="${CMAKE_LIBRARY_ARCHITECTURE}")
target_link_libraries(bpftrim_bench PRIVATE bpftrim_conformance bpftrim_pipeline CLI11::CLI11 GTest::gtest
                                            nlohmann_json::nlohmann_json)
target_sources(bpftrim_bench PRIVATE ../engine/traffic/deployments.cpp)
target_link_libraries(bpftrim_bench PRIVATE bpftrim_seccomp_rig bpftrim_specialize)
pkg_check_modules(LIBBPF REQUIRED IMPORTED_TARGET libbpf)
target_sources(bpftrim_bench PRIVATE ../engine/fuse/sources.cpp ../engine/hooks/hook_guest.cpp)
target_link_libraries(bpftrim_bench PRIVATE GTest::gmock PkgConfig::LIBBPF)
target_link_libraries(bpftrim_bench PRIVATE bpftrim_watch_stage)
add_dependencies(bpftrim_bench bpftrim)
if(TARGET bpftrim_hook_rig)
  add_dependencies(bpftrim_bench bpftrim_hook_rig)
endif()
