# The manual pages and the completion, which the command writes from its option tables into the build's share/.
set(ANYSIZE_NATIVE_COMMAND "" CACHE FILEPATH "An anysize that runs here, for a cross build without an emulator")

if(ANYSIZE_NATIVE_COMMAND)
  set(writer ${ANYSIZE_NATIVE_COMMAND})
elseif(CMAKE_CROSSCOMPILING AND NOT CMAKE_CROSSCOMPILING_EMULATOR)
  message(STATUS "Building without manual pages and completion, which need ANYSIZE_NATIVE_COMMAND or an emulator")
  return()
elseif(CMAKE_C_FLAGS MATCHES "-fsanitize")
  # Such a program may be unable to start but under `setarch -R`.
  return()
else()
  set(writer ${CMAKE_CROSSCOMPILING_EMULATOR} $<TARGET_FILE:anysize>)
endif()

set(pages ${PROJECT_BINARY_DIR}/share/man/man1)
set(completions ${PROJECT_BINARY_DIR}/share/bash-completion/completions)
# The build may itself run under a launcher.
set(write ${CMAKE_COMMAND} -E env ANYSIZE_MPI=0 ${writer})
add_custom_command(
  OUTPUT ${pages}/anysize.1 ${completions}/anysize
  COMMAND ${CMAKE_COMMAND} -E make_directory ${pages} ${completions}
  COMMAND ${write} --manual ${pages}
  COMMAND ${write} --completion > ${completions}/anysize
  DEPENDS anysize
  VERBATIM)
add_custom_target(anysize_manual ALL DEPENDS ${pages}/anysize.1 ${completions}/anysize)

install(DIRECTORY ${pages} TYPE MAN)
install(FILES ${completions}/anysize DESTINATION ${CMAKE_INSTALL_DATADIR}/bash-completion/completions)
