foreach(suite limits faults)
  add_test(NAME ${suite} COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/${suite}.sh ${PROJECT_BINARY_DIR})
endforeach()
