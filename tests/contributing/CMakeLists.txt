# Builds the kernel of CONTRIBUTING.md in a tree of its own, by the page's lines of CMake.
set(guide ${PROJECT_SOURCE_DIR}/CONTRIBUTING.md)
set(tree ${CMAKE_CURRENT_BINARY_DIR}/tree)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${guide})

file(READ ${guide} page)
while(page MATCHES "`([^` ]+)`:\n\n```[a-z]+\n([^`]*)```(.*)")
  set(path ${CMAKE_MATCH_1})
  set(page "${CMAKE_MATCH_3}")
  # So that no target has the name of one that a reader makes by following the page.
  string(REPLACE spec_objects contributed_objects text "${CMAKE_MATCH_2}")
  string(REPLACE "(spec_power" "(contributed" text "${text}")
  string(REPLACE asz_power_headers contributed_headers text "${text}")
  file(CONFIGURE OUTPUT ${tree}/${path} CONTENT "@text@" @ONLY)
endwhile()
if(page MATCHES "```")
  message(FATAL_ERROR "In CONTRIBUTING.md the name of its file must come just before each block of code.")
endif()

add_library(contributed_objects OBJECT)
target_include_directories(contributed_objects PUBLIC ${tree}/src)
target_link_libraries(contributed_objects PRIVATE test_support)
add_subdirectory(${tree}/tests/spec tests)
target_link_libraries(test_contributed PRIVATE contributed_objects)

# Where asz_embed looks for the files.
set(PROJECT_SOURCE_DIR ${tree})
add_subdirectory(${tree}/src/spec src)
