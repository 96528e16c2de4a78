find_package(cmocka REQUIRED)

# asz_add_test(NAME SOURCE...) builds bin/test_NAME, which may use the libraries' internal headers.
function(asz_add_test name)
  add_executable(test_${name} ${ARGN})
  target_include_directories(test_${name} PRIVATE ${PROJECT_SOURCE_DIR}/src ${PROJECT_SOURCE_DIR}/tests)
  target_link_libraries(test_${name} PRIVATE anysize_spec cmocka)
  add_test(NAME ${name} COMMAND test_${name})
endfunction()

foreach(folder simgpu base gpu fft spec cli)
  add_subdirectory(${folder})
endforeach()
