find_package(GTest REQUIRED)

# One GoogleTest executable per folder, named test_<folder>.
function(bpftrim_test name)
  file(GLOB sources CONFIGURE_DEPENDS *.cpp)
  add_executable(test_${name} ${sources})
  # Tests spend their time in the engine, so they are compiled for a quick build.
  target_compile_options(test_${name} PRIVATE -O0)
  target_include_directories(test_${name} PRIVATE ${PROJECT_SOURCE_DIR}/test/engine)
  target_compile_definitions(test_${name} PRIVATE BPFTRIM_SOURCE_DIR="${PROJECT_SOURCE_DIR}"
                                                  BPFTRIM_BINARY_DIR="${PROJECT_BINARY_DIR}")
  target_link_libraries(test_${name} PRIVATE GTest::gtest_main GTest::gmock ${ARGN})
  add_test(NAME ${name} COMMAND test_${name} --gtest_brief=1)
endfunction()

file(GLOB suites CONFIGURE_DEPENDS */CMakeLists.txt)
foreach(suite ${suites})
  get_filename_component(folder ${suite} DIRECTORY)
  add_subdirectory(${folder})
endforeach()
