add_executable(reduce reduce.c)
target_link_libraries(reduce PRIVATE anysize_spec)

foreach(name awkward_length large_grid padded_threads wide_index)
  add_executable(${name} ${name}.c)
  target_link_libraries(${name} PRIVATE anysize_fft)
endforeach()

# This one is not linked to the library, which it opens for itself.
add_executable(cache_at_exit cache_at_exit.c)
target_include_directories(cache_at_exit PRIVATE ${PROJECT_SOURCE_DIR}/include)
target_compile_definitions(cache_at_exit PRIVATE LIBRARY_PATH="$<TARGET_FILE:anysize_fft_shared>")
target_link_libraries(cache_at_exit PRIVATE ${CMAKE_DL_LIBS})
add_dependencies(cache_at_exit anysize_fft_shared)
