# One package with all that `cmake --install` gives. It depends on the libraries that this build found.
set(CPACK_GENERATOR DEB)
set(CPACK_PACKAGE_CONTACT "The anysize authors" CACHE STRING "The package's maintainer, as NAME <ADDRESS>")
set(CPACK_PACKAGE_DESCRIPTION [[A radio spectrometer, a radio imager, a Maxwell solver and a census of Life,
with the FFT that they stand on: the command, the C libraries and their headers.
They run on the CPU, or on an NVIDIA GPU with its driver and NVRTC.]])
set(CPACK_PACKAGE_DIRECTORY ${PROJECT_BINARY_DIR}/packages)
set(CPACK_STRIP_FILES ON)
set(CPACK_INSTALL_DEFAULT_DIRECTORY_PERMISSIONS OWNER_READ OWNER_WRITE OWNER_EXECUTE GROUP_READ GROUP_EXECUTE
                                                WORLD_READ WORLD_EXECUTE)

set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION science)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS fonts-dejavu-core)
set(CPACK_DEBIAN_PACKAGE_SUGGESTS "openmpi-bin, libnvrtc13 | libnvrtc12 | libnvrtc11.2")

# CPack's own list of our libraries comes with a warning for each plug-in.
list(TRANSFORM ASZ_LIBRARIES REPLACE "^.+$" "libanysize-\\0 ${ASZ_SOVERSION} anysize (>= ${PROJECT_VERSION})\n"
     OUTPUT_VARIABLE shlibs)
file(WRITE ${PROJECT_BINARY_DIR}/debian/shlibs ${shlibs})
file(WRITE ${PROJECT_BINARY_DIR}/debian/triggers "activate-noawait ldconfig\n")
set(CPACK_DEBIAN_PACKAGE_CONTROL_EXTRA ${PROJECT_BINARY_DIR}/debian/shlibs ${PROJECT_BINARY_DIR}/debian/triggers)
set(CPACK_DEBIAN_PACKAGE_CONTROL_STRICT_PERMISSION ON)
include(CPack)
