# pkg-config's files: anysize-NAME for each library, and anysize for all. Their paths are relative, so an
# installed tree can be moved.
function(asz_install_pc_file package description own_library uses links)
  file(RELATIVE_PATH headers_from_libraries ${CMAKE_INSTALL_FULL_LIBDIR} ${CMAKE_INSTALL_FULL_INCLUDEDIR})
  list(TRANSFORM uses REPLACE "^.+$" "anysize-\\0 = ${PROJECT_VERSION}")
  list(JOIN uses ", " requires)

  list(TRANSFORM links REPLACE "^(/.*)/lib([^/]+)\\.(so|a)$" "-L\\1;-l\\2")
  list(TRANSFORM links REPLACE "^[^-/].*" "-l\\0")
  list(JOIN links " " system_libraries)

  configure_file(${CMAKE_CURRENT_FUNCTION_LIST_DIR}/anysize.pc.in pkgconfig/${package}.pc @ONLY)
  install(FILES ${PROJECT_BINARY_DIR}/pkgconfig/${package}.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)
endfunction()

foreach(name ${ASZ_LIBRARIES})
  get_property(description TARGET anysize_${name} PROPERTY ASZ_DESCRIPTION)
  get_property(uses TARGET anysize_${name} PROPERTY ASZ_USES)
  get_property(links TARGET anysize_${name} PROPERTY ASZ_SYSTEM_LIBRARIES)
  asz_install_pc_file(anysize-${name} "${description}" -lanysize-${name} "${uses}" "${links}")
endforeach()
asz_install_pc_file(anysize "${PROJECT_DESCRIPTION}" "" "${ASZ_LIBRARIES}" "")
