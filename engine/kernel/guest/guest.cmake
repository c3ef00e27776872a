add_library(bpftrim_libelf_gaps STATIC kernel/guest/libelf_gaps.cpp)
target_compile_options(bpftrim_libelf_gaps PRIVATE -fno-sanitize=all)

# What an init program of the guests links. It compiles the loader again, since it can have neither sanitizers nor shared libraries.
file(GLOB loader_sources CONFIGURE_DEPENDS kernel/loader/*.cpp)
add_library(bpftrim_guest_base STATIC kernel/guest/serve.cpp ${loader_sources} elf/file/libbpf.cpp support/scanner.cpp)
target_include_directories(bpftrim_guest_base PUBLIC ${PROJECT_SOURCE_DIR}/engine ${LIBBPF_STATIC_INCLUDE_DIRS})
target_compile_options(bpftrim_guest_base PRIVATE -Og PUBLIC -g0 -fno-sanitize=all -ffunction-sections -fdata-sections)
target_link_options(bpftrim_guest_base PUBLIC -static -s -fno-sanitize=all -Wl,--gc-sections)
target_link_libraries(bpftrim_guest_base PUBLIC ${LIBBPF_STATIC_LDFLAGS} bpftrim_libelf_gaps fmt::fmt-header-only Threads::Threads)

add_executable(bpftrim_guest kernel/guest/init.cpp)
target_compile_options(bpftrim_guest PRIVATE -Og)
set_target_properties(bpftrim_guest PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
target_link_libraries(bpftrim_guest PRIVATE bpftrim_guest_base)

bpftrim_embed(kernel guest ${CMAKE_CURRENT_BINARY_DIR}/bpftrim_guest)
