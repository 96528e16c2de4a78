# `make test` runs test_wheel.py after these, once there is a wheel.
foreach(name configure tree deb)
  asz_add_script_test(install_${name} COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/run ${Python3_EXECUTABLE} ${PROJECT_BINARY_DIR} ${name})
endforeach()
