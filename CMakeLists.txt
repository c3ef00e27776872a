cmake_minimum_required(VERSION 3.25)
project(bpftrim VERSION 0.2.0 LANGUAGES CXX)

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
# A file reads a hundred times its own size in system headers, and instantiates the same templates as its neighbours. So
# each target is compiled as one unit, and the names that a file keeps to itself must differ from those of its neighbours.
set(CMAKE_UNITY_BUILD ON CACHE BOOL "Compile each target as one unit")
set(CMAKE_UNITY_BUILD_BATCH_SIZE 0)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
add_compile_options(-Wall -Wextra $<$<CXX_COMPILER_ID:GNU>:-Wshadow=local> -Wno-missing-field-initializers)
# A char has a sign on x86-64 and none on arm64, and results must not differ.
add_compile_options($<$<STREQUAL:${CMAKE_SYSTEM_PROCESSOR},aarch64>:-fsigned-char>)
# GCC spends a fifth of its time on a unit collecting garbage, unless it may use a gigabyte first.
add_compile_options($<$<CXX_COMPILER_ID:GNU>:--param=ggc-min-heapsize=1048576>)

find_program(CCACHE ccache)
if(CCACHE)
  set(CMAKE_CXX_COMPILER_LAUNCHER ${CCACHE})
endif()

find_package(PkgConfig REQUIRED)
find_package(Threads REQUIRED)
find_package(fmt REQUIRED)

add_subdirectory(engine)
include(packaging.cmake)

option(BPFTRIM_TESTS "Build the tests and benchmarks" ON)
if(BPFTRIM_TESTS)
  enable_testing()
  add_subdirectory(test/engine)
  add_subdirectory(test/bench)
  add_subdirectory(test/fuzz)
  add_subdirectory(test/robustness)
endif()
