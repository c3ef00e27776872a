find_package(CLI11 REQUIRED)

file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_executable(bpftrim_bench ${sources})
target_link_libraries(bpftrim_bench PRIVATE bpftrim_driver rig_beside rig_conformance rig_guest rig_seccomp rig_sources rig_watch rig_workload CLI11::CLI11)
add_dependencies(bpftrim_bench bpftrim bpftrim_hook_rig)
