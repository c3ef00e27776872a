find_package(CLI11 REQUIRED)
find_package(nlohmann_json REQUIRED)

file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_executable(bpftrim_bench ${sources})
target_compile_options(bpftrim_bench PRIVATE -O0)
target_compile_definitions(bpftrim_bench PRIVATE BPFTRIM_SOURCE_DIR="${PROJECT_SOURCE_DIR}"
                                                 BPFTRIM_BINARY_DIR="${PROJECT_BINARY_DIR}")
target_link_libraries(bpftrim_bench PRIVATE bpftrim_conformance bpftrim_pipeline CLI11::CLI11 nlohmann_json::nlohmann_json)
add_dependencies(bpftrim_bench bpftrim)
