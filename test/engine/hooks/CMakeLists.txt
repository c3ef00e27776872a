find_library(LIBXDP_ARCHIVE libxdp.a)
if(NOT LIBXDP_ARCHIVE)
  message(STATUS "Without libxdp-dev, the tests of attached chains are left out")
  return()
endif()

# The benchmarks use this too.
add_executable(bpftrim_hook_rig rig/attachment.cpp rig/main.cpp rig/triggers.cpp)
target_link_libraries(bpftrim_hook_rig PRIVATE ${LIBXDP_ARCHIVE} bpftrim_guest_base)

bpftrim_test(hooks bpftrim_kernel)
target_sources(test_hooks PRIVATE ../object/toolchain.cpp)
target_compile_definitions(test_hooks PRIVATE BPFTRIM_MULTIARCH="${CMAKE_LIBRARY_ARCHITECTURE}")
add_dependencies(test_hooks bpftrim bpftrim_hook_rig)
