# The Action's first run waits for the image's build. Precompiled headers suit it, as they do not suit clang-tidy.
option(BPFTRIM_ONE_OFF_BUILD "Build quickly from nothing, with full optimization only where the time is spent" OFF)
set(hot_layers support isa model analysis prove search equivalence seccomp)

# g++ 14 takes a precompiled header only at its own level of optimization, so the first layer of each level makes one.
function(bpftrim_build_quickly name)
  set(first support)
  if(NOT name IN_LIST hot_layers)
    set(first object)
    target_compile_options(bpftrim_${name} PRIVATE -Og)
  endif()
  if(name STREQUAL first)
    target_precompile_headers(bpftrim_${name} PRIVATE <algorithm> <chrono> <filesystem> <functional> <map> <memory>
                              <mutex> <optional> <ranges> <set> <span> <unordered_map> <variant> <fmt/format.h>)
  else()
    target_precompile_headers(bpftrim_${name} REUSE_FROM bpftrim_${first})
  endif()
endfunction()

# One folder and one library per layer. A layer links only layers that are listed before it.
function(bpftrim_layer name)
  cmake_parse_arguments(LAYER "" "" "USES;LIBRARIES" ${ARGN})
  file(GLOB sources CONFIGURE_DEPENDS *.cpp)
  add_library(bpftrim_${name} STATIC ${sources})
  target_include_directories(bpftrim_${name} PUBLIC ${PROJECT_SOURCE_DIR}/engine)
  list(TRANSFORM LAYER_USES PREPEND bpftrim_)
  target_link_libraries(bpftrim_${name} PUBLIC ${LAYER_USES} fmt::fmt PRIVATE ${LAYER_LIBRARIES})
  if(BPFTRIM_ONE_OFF_BUILD)
    bpftrim_build_quickly(${name})
  endif()
endfunction()

foreach(layer support isa object model analysis prove equivalence seccomp kernel fuse config traffic specialize search rewrites pipeline watch check cli)
  add_subdirectory(${layer})
endforeach()
