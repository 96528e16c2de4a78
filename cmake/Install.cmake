# What `cmake --install` gives, apart from rawspec's names, the manual and pkg-config's files.
list(TRANSFORM ASZ_LIBRARIES PREPEND anysize_ OUTPUT_VARIABLE static_libraries)
list(TRANSFORM static_libraries APPEND _shared OUTPUT_VARIABLE shared_libraries)
get_property(plugins GLOBAL PROPERTY ASZ_PLUGINS)

install(TARGETS anysize ${plugins} LIBRARY DESTINATION ${CMAKE_INSTALL_LIBDIR})
install(TARGETS ${static_libraries} ${shared_libraries} EXPORT anysize INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
install(DIRECTORY include/anysize TYPE INCLUDE)
include(${CMAKE_CURRENT_LIST_DIR}/Documents.cmake)
asz_install_documents(${CMAKE_INSTALL_DOCDIR})
install(FILES LICENSE TYPE DOC RENAME copyright)

# A program with the static libraries finds the plug-ins by the run path that CMake makes of this.
target_link_directories(anysize_core INTERFACE $<INSTALL_INTERFACE:${CMAKE_INSTALL_LIBDIR}>)

include(CMakePackageConfigHelpers)
set(package_folder ${CMAKE_INSTALL_LIBDIR}/cmake/anysize)
write_basic_package_version_file(package/anysizeConfigVersion.cmake COMPATIBILITY SameMinorVersion)
install(EXPORT anysize NAMESPACE anysize:: FILE anysizeTargets.cmake DESTINATION ${package_folder})
install(FILES cmake/anysizeConfig.cmake ${PROJECT_BINARY_DIR}/package/anysizeConfigVersion.cmake
        DESTINATION ${package_folder})

# For python/CMakeLists.txt, which can take these rather than compile them again.
export(TARGETS anysize ${static_libraries} ${plugins} NAMESPACE anysize:: FILE libraries.cmake)
