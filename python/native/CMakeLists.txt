add_library(python_native MODULE array.c call.c context.c fft.c haul.c image.c maxwell.c maxwell_values.c module.c
            soup.c spec.c spec_files.c spec_values.c synthesis.c synthesis_values.c)
set_target_properties(python_native PROPERTIES OUTPUT_NAME _native PREFIX "" SUFFIX .abi3.so C_STANDARD 17
                      C_VISIBILITY_PRESET hidden)
target_compile_definitions(python_native PRIVATE Py_LIMITED_API=0x030b0000)
target_include_directories(python_native SYSTEM PRIVATE ${Python_INCLUDE_DIRS})
# The libraries are linked in and hidden, so that they cannot meet another copy in the process.
target_link_libraries(python_native PRIVATE anysize::maxwell_static anysize::soup_static anysize::spec_static
                                            anysize::synthesis_static)
set_target_properties(python_native PROPERTIES INSTALL_RPATH_USE_LINK_PATH ON)
target_link_options(python_native PRIVATE LINKER:--exclude-libs,ALL,--as-needed,-z,nodelete)
