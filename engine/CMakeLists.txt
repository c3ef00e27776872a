# The Action's first run waits for the image's build.
option(BPFTRIM_ONE_OFF_BUILD "Build quickly from nothing, with full optimization only where the time is spent" OFF)
set(hot_layers support isa model analysis prove search equivalence seccomp)

# One folder and one library per layer. A layer links only layers that are listed before it.
function(bpftrim_layer name)
  cmake_parse_arguments(LAYER "" "" "USES;LIBRARIES" ${ARGN})
  file(GLOB sources CONFIGURE_DEPENDS *.cpp)
  add_library(bpftrim_${name} STATIC ${sources})
  target_include_directories(bpftrim_${name} PUBLIC ${PROJECT_SOURCE_DIR}/engine)
  list(TRANSFORM LAYER_USES PREPEND bpftrim_)
  target_link_libraries(bpftrim_${name} PUBLIC ${LAYER_USES} fmt::fmt PRIVATE ${LAYER_LIBRARIES})
  if(BPFTRIM_ONE_OFF_BUILD AND NOT name IN_LIST hot_layers)
    target_compile_options(bpftrim_${name} PRIVATE -Og)
  endif()
endfunction()

foreach(layer support isa model object analysis prove equivalence seccomp kernel fuse config traffic specialize search rewrites pipeline watch check cli)
  add_subdirectory(${layer})
endforeach()
