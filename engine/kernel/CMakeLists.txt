pkg_check_modules(LIBBPF REQUIRED IMPORTED_TARGET libbpf>=1.1)
find_package(nlohmann_json REQUIRED)

bpftrim_layer(kernel USES isa LIBRARIES PkgConfig::LIBBPF nlohmann_json::nlohmann_json Threads::Threads)
file(GLOB loader_sources CONFIGURE_DEPENDS loader/*.cpp)
target_sources(bpftrim_kernel PRIVATE ${loader_sources})

# Defines embedded_<name>() of embedded.h.
function(bpftrim_embed name file)
  set(source ${CMAKE_CURRENT_BINARY_DIR}/embedded_${name}.cpp)
  configure_file(embedded.cpp.in ${source} @ONLY)
  set_source_files_properties(${source} PROPERTIES OBJECT_DEPENDS ${file})
  target_sources(bpftrim_kernel PRIVATE ${source})
endfunction()

bpftrim_embed(cost_profile ${CMAKE_CURRENT_SOURCE_DIR}/profiles/x86-64.json)
