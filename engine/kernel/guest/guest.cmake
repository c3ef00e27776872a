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

if(CMAKE_SYSTEM_PROCESSOR STREQUAL aarch64)
  set(own arm64)
  set(other amd64)
  set(triple x86_64-linux-gnu)
else()
  set(own amd64)
  set(other arm64)
  set(triple aarch64-linux-gnu)
endif()
set(other_guest ${CMAKE_CURRENT_BINARY_DIR}/bpftrim_guest_${other})
set(no_guest ${CMAKE_CURRENT_BINARY_DIR}/no_guest)
file(CONFIGURE OUTPUT ${no_guest} CONTENT "")

# The other machine's takes a cross compiler, and the libraries that scripts/cross-libraries.sh unpacks.
find_program(BPFTRIM_CROSS_COMPILER ${triple}-g++)
set(BPFTRIM_CROSS_LIBRARIES ${PROJECT_SOURCE_DIR}/build/cross CACHE PATH "Holds usr/ with the other machine's static libraries")
if(BPFTRIM_CROSS_COMPILER AND EXISTS ${BPFTRIM_CROSS_LIBRARIES}/usr/lib/${triple}/libbpf.a)
  set(unit ${CMAKE_CURRENT_BINARY_DIR}/guest_${other}.cpp)
  get_target_property(sources bpftrim_guest_base SOURCES)
  list(APPEND sources kernel/guest/init.cpp)
  list(TRANSFORM sources REPLACE ".+" "#include \"\\0\"\n")
  string(JOIN "" includes ${sources})
  file(CONFIGURE OUTPUT ${unit} CONTENT "${includes}")
  set(cross ${CMAKE_CXX_COMPILER_LAUNCHER} ${BPFTRIM_CROSS_COMPILER})
  set(gaps ${CMAKE_CURRENT_SOURCE_DIR}/kernel/guest/libelf_gaps.cpp)
  add_custom_command(
    OUTPUT ${other_guest} DEPFILE ${unit}.d DEPENDS ${unit} ${gaps} VERBATIM
    COMMAND ${cross} -std=c++20 -Og -fsigned-char -ffunction-sections -fdata-sections -DFMT_HEADER_ONLY
            -I${CMAKE_CURRENT_SOURCE_DIR} -isystem ${BPFTRIM_CROSS_LIBRARIES}/usr/include -MD -MF ${unit}.d -MT ${other_guest}
            -c ${unit} -o ${unit}.o
    COMMAND ${BPFTRIM_CROSS_COMPILER} -static -s -pthread -Wl,--gc-sections ${unit}.o
            -L${BPFTRIM_CROSS_LIBRARIES}/usr/lib/${triple} -lbpf -lelf -lz -lzstd ${gaps} -o ${other_guest})
  target_sources(bpftrim_kernel PRIVATE ${other_guest})
else()
  message(WARNING "Without ${triple}-g++ and its libraries, this build boots no ${other} guests: see docs/install.md")
  set(other_guest ${no_guest})
endif()
if(NOT CMAKE_SYSTEM_PROCESSOR MATCHES "^(x86_64|aarch64)$")
  bpftrim_embed(kernel guest_${own} ${no_guest})
else()
  bpftrim_embed(kernel guest_${own} ${CMAKE_CURRENT_BINARY_DIR}/bpftrim_guest)
endif()
bpftrim_embed(kernel guest_${other} ${other_guest})
