add_executable(find_tone find_tone.c)
target_link_libraries(find_tone PRIVATE m)

add_executable(reduce reduce.c)
target_link_libraries(reduce PRIVATE anysize_spec)
