target_sources(synthesis_objects PRIVATE describe.c draft.c plugin.c read.c rows.c tables.c write.c)

if(ASZ_CASACORE)
  asz_add_plugin(casacore synthesis shim.cpp)
  set_target_properties(anysize_casacore PROPERTIES CXX_STANDARD 17 CXX_VISIBILITY_PRESET hidden
                        COMPILE_OPTIONS "-Wall;-Wextra;-Wshadow;$<$<BOOL:${ANYSIZE_WERROR}>:-Werror>")
  # Its work is all in casacore's library, and optimising doubles the time to compile.
  target_compile_options(anysize_casacore PRIVATE -O0)
  target_include_directories(anysize_casacore PRIVATE ${PROJECT_SOURCE_DIR}/src)
  target_include_directories(anysize_casacore SYSTEM PRIVATE ${CASACORE_INCLUDE_DIR})
  target_link_libraries(anysize_casacore PRIVATE ${CASACORE_TABLES_LIBRARY} ${CASACORE_CASA_LIBRARY})
  if(CMAKE_C_FLAGS MATCHES "-fsanitize=address")
    # The sanitizer looks for what throws exceptions only as the program starts.
    target_link_libraries(anysize_synthesis INTERFACE -Wl,--push-state,--no-as-needed,-lstdc++,--pop-state)
  endif()
endif()
