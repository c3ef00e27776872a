find_package(CLI11 REQUIRED)
find_package(nlohmann_json REQUIRED)

file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_executable(bpftrim ${sources})
target_compile_definitions(bpftrim PRIVATE BPFTRIM_VERSION="${PROJECT_VERSION}")
target_link_libraries(bpftrim PRIVATE bpftrim_check bpftrim_equivalence bpftrim_watch CLI11::CLI11
                                      nlohmann_json::nlohmann_json)
# This is mostly library templates that run once.
target_compile_options(bpftrim PRIVATE -O0)
