add_test(NAME includes COMMAND ${Python3_EXECUTABLE} -B -m unittest test_includes
         WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR})
