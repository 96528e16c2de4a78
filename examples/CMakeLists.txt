add_executable(reduce reduce.c)
target_link_libraries(reduce PRIVATE anysize_spec)
