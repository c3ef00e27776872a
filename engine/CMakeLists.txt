find_package(CLI11 REQUIRED)
find_package(nlohmann_json REQUIRED)
find_package(pugixml REQUIRED)
find_package(ZLIB REQUIRED)
find_library(Z3_LIBRARY z3 REQUIRED)
pkg_check_modules(LIBBPF REQUIRED IMPORTED_TARGET GLOBAL libbpf>=1.1)
pkg_check_modules(LIBELF REQUIRED IMPORTED_TARGET libelf)
pkg_check_modules(LIBMNL REQUIRED IMPORTED_TARGET libmnl)
pkg_check_modules(LIBPCAP REQUIRED IMPORTED_TARGET libpcap)
pkg_check_modules(XXHASH REQUIRED IMPORTED_TARGET libxxhash)
pkg_check_modules(YAML REQUIRED IMPORTED_TARGET yaml-cpp)
set(JSON nlohmann_json::nlohmann_json)

# Makes the library bpftrim_<folder> of a folder's files, and of those in its SUBFOLDERS. A run spends its time in the
# HOT layers. The others get the optimizations that take little time to compile.
function(bpftrim_layer folder)
  cmake_parse_arguments(LAYER "HOT" "" "SUBFOLDERS;USES;LIBRARIES" ${ARGN})
  list(TRANSFORM LAYER_SUBFOLDERS REPLACE ".+" "${folder}/\\0/*.cpp")
  file(GLOB sources CONFIGURE_DEPENDS ${folder}/*.cpp ${LAYER_SUBFOLDERS})
  string(REPLACE / _ target bpftrim_${folder})
  add_library(${target} STATIC ${sources})
  target_include_directories(${target} PUBLIC ${CMAKE_CURRENT_SOURCE_DIR})
  list(TRANSFORM LAYER_USES REPLACE / _)
  list(TRANSFORM LAYER_USES PREPEND bpftrim_)
  target_link_libraries(${target} PUBLIC ${LAYER_USES} fmt::fmt PRIVATE ${LAYER_LIBRARIES})
  if(LAYER_HOT)
    set(hot_objects ${hot_objects} $<TARGET_OBJECTS:${target}> PARENT_SCOPE)
  else()
    target_compile_options(${target} PRIVATE $<$<CONFIG:Release>:-Og>)
  endif()
endfunction()

# Defines embedded_<name>() of support/embedded.h.
function(bpftrim_embed layer name file)
  set(source ${CMAKE_CURRENT_BINARY_DIR}/embedded_${name}.cpp)
  configure_file(support/embedded.cpp.in ${source} @ONLY)
  set_source_files_properties(${source} PROPERTIES OBJECT_DEPENDS ${file} SKIP_UNITY_BUILD_INCLUSION ON)
  target_sources(bpftrim_${layer} PRIVATE ${source})
endfunction()

# A layer uses only layers above it. scripts/layers.sh reads this table, one line for each.
bpftrim_layer(support HOT LIBRARIES PkgConfig::XXHASH Threads::Threads)

# The trusted base.
bpftrim_layer(bpf HOT USES support)
bpftrim_layer(elf SUBFOLDERS btf code file link USES bpf LIBRARIES PkgConfig::LIBELF PkgConfig::LIBBPF)
bpftrim_layer(smt HOT USES bpf LIBRARIES ${Z3_LIBRARY})
bpftrim_layer(proof/step HOT USES smt elf)
bpftrim_layer(proof/splice USES proof/step)
bpftrim_layer(proof/specialize USES proof/step)
bpftrim_layer(proof/seccomp HOT USES smt)
bpftrim_layer(proof/whole HOT SUBFOLDERS execution words USES smt elf)

bpftrim_layer(analysis HOT SUBFOLDERS values verifier verifier/walk USES bpf)
bpftrim_layer(passes HOT SUBFOLDERS certificates history rules stochastic verifier USES analysis proof/step)
bpftrim_layer(passes/fuse USES analysis proof/splice)
bpftrim_layer(passes/specialize USES analysis proof/specialize)
bpftrim_layer(passes/seccomp HOT USES proof/seccomp)
bpftrim_layer(kernel SUBFOLDERS adapt loader vm USES elf LIBRARIES PkgConfig::LIBBPF ${JSON} Threads::Threads ZLIB::ZLIB)
bpftrim_layer(workload USES kernel analysis proof/splice LIBRARIES PkgConfig::LIBPCAP ${JSON})
bpftrim_layer(formats SUBFOLDERS config rewrites USES kernel passes proof/splice proof/specialize LIBRARIES PkgConfig::YAML ${JSON})
bpftrim_layer(driver SUBFOLDERS fuse optimize replay specialize USES formats workload passes/fuse passes/specialize passes/seccomp proof/whole)
bpftrim_layer(driver/check/measure USES driver LIBRARIES ${JSON})
bpftrim_layer(driver/explain USES driver/check/measure)
bpftrim_layer(driver/check USES driver/explain LIBRARIES pugixml::pugixml)
bpftrim_layer(driver/watch SUBFOLDERS live USES driver LIBRARIES PkgConfig::LIBBPF PkgConfig::LIBMNL)

file(GLOB sources CONFIGURE_DEPENDS cli/*.cpp)
add_library(bpftrim_cli STATIC ${sources})
target_compile_definitions(bpftrim_cli PRIVATE BPFTRIM_VERSION="${PROJECT_VERSION}")
target_link_libraries(bpftrim_cli PRIVATE bpftrim_driver_check bpftrim_driver_watch CLI11::CLI11 ${JSON})
# This is mostly library templates that run once.
target_compile_options(bpftrim_cli PRIVATE -O0)

# Of a template that several units instantiate, the linker keeps the first copy. So the fully optimized ones come first.
add_executable(bpftrim ${hot_objects})
set_target_properties(bpftrim PROPERTIES LINKER_LANGUAGE CXX)
target_link_libraries(bpftrim PRIVATE bpftrim_cli)

include(kernel/guest/guest.cmake)
include(proof/seccomp/call_names.cmake)
bpftrim_embed(formats cost_profile ${CMAKE_CURRENT_SOURCE_DIR}/formats/profiles/x86-64.json)
# libpcap and Linux each define a struct bpf_insn.
set_source_files_properties(workload/capture.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
