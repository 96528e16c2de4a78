add_executable(reduce reduce.c)
target_link_libraries(reduce PRIVATE anysize_spec)

foreach(name padded_threads wide_index)
  add_executable(${name} ${name}.c)
  target_link_libraries(${name} PRIVATE anysize_fft)
endforeach()
