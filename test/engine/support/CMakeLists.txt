find_package(nlohmann_json REQUIRED)
add_library(bpftrim_conformance STATIC conformance.cpp)
target_include_directories(bpftrim_conformance PUBLIC ${PROJECT_SOURCE_DIR}/test/engine)
target_link_libraries(bpftrim_conformance PRIVATE bpftrim_prove nlohmann_json::nlohmann_json)
