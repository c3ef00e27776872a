pkg_check_modules(LIBBPF REQUIRED IMPORTED_TARGET libbpf>=1.1)
find_package(nlohmann_json REQUIRED)
find_package(ZLIB REQUIRED)

bpftrim_layer(kernel USES object LIBRARIES PkgConfig::LIBBPF nlohmann_json::nlohmann_json Threads::Threads ZLIB::ZLIB)
file(GLOB loader_sources CONFIGURE_DEPENDS loader/*.cpp)
file(GLOB host_sources CONFIGURE_DEPENDS adapt/*.cpp vm/*.cpp)
target_sources(bpftrim_kernel PRIVATE ${loader_sources} ${host_sources})

add_library(bpftrim_libelf_gaps STATIC guest/libelf_gaps.cpp)
target_compile_options(bpftrim_libelf_gaps PRIVATE -fno-sanitize=all)

# What an init program of the guests links. It compiles the loader again, since it can have neither sanitizers nor shared libraries.
add_library(bpftrim_guest_base STATIC guest/serve.cpp ${loader_sources} ../object/libbpf_listener.cpp ../support/scanner.cpp)
target_include_directories(bpftrim_guest_base PUBLIC ${PROJECT_SOURCE_DIR}/engine ${LIBBPF_STATIC_INCLUDE_DIRS})
target_compile_options(bpftrim_guest_base PUBLIC -O1 -g0 -fno-sanitize=all -ffunction-sections -fdata-sections)
target_link_options(bpftrim_guest_base PUBLIC -static -s -fno-sanitize=all -Wl,--gc-sections)
target_link_libraries(bpftrim_guest_base PUBLIC ${LIBBPF_STATIC_LDFLAGS} bpftrim_libelf_gaps fmt::fmt-header-only Threads::Threads)

add_executable(bpftrim_guest guest/init.cpp)
set_target_properties(bpftrim_guest PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
target_link_libraries(bpftrim_guest PRIVATE bpftrim_guest_base)

# Defines embedded_<name>() of embedded.h.
function(bpftrim_embed name file)
  set(source ${CMAKE_CURRENT_BINARY_DIR}/embedded_${name}.cpp)
  configure_file(embedded.cpp.in ${source} @ONLY)
  set_source_files_properties(${source} PROPERTIES OBJECT_DEPENDS ${file})
  target_sources(bpftrim_kernel PRIVATE ${source})
endfunction()

bpftrim_embed(cost_profile ${CMAKE_CURRENT_SOURCE_DIR}/profiles/x86-64.json)
bpftrim_embed(guest ${CMAKE_CURRENT_BINARY_DIR}/bpftrim_guest)
add_dependencies(bpftrim_kernel bpftrim_guest)
