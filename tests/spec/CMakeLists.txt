add_library(spec_scene STATIC scene.c)
target_link_libraries(spec_scene PUBLIC test_support anysize_spec fftw3)

asz_add_gpu_test(spec_library_on_gpu library.c)
target_compile_definitions(test_spec_library_on_gpu PRIVATE ON_GPU=1)
target_link_libraries(test_spec_library_on_gpu PRIVATE spec_scene)
