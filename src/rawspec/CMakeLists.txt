# The rest of anysize is linked in and hidden, so that the one file is all that a recorder needs.
add_library(rawspec SHARED calls.c dumps.c filterbank.c raw.c report.c ring.c spectrometer.c worker.c)
target_include_directories(rawspec PUBLIC include PRIVATE ${PROJECT_SOURCE_DIR}/src)
target_compile_definitions(rawspec PRIVATE ASZ_RAWSPEC_VERSION="${ASZ_RAWSPEC_VERSION}")
target_link_libraries(rawspec PRIVATE anysize_spec)
set(exports ${CMAKE_CURRENT_SOURCE_DIR}/exports.map)
target_link_options(rawspec PRIVATE LINKER:--version-script=${exports},--as-needed,--no-undefined,-z,nodelete)
set_target_properties(rawspec PROPERTIES LINK_DEPENDS ${exports})
asz_set_run_path(rawspec)

# The recorders' configure scripts look in exactly these two folders.
install(TARGETS rawspec LIBRARY DESTINATION lib COMPONENT rawspec EXCLUDE_FROM_ALL)
install(DIRECTORY include/ DESTINATION include COMPONENT rawspec EXCLUDE_FROM_ALL)
