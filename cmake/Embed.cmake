# asz_embed(TARGET SYMBOL FILE... [ROOT FOLDER])
#
# Compiles the text of each FILE (a path under ROOT, by default src/) into TARGET as `const asz_header SYMBOL[]`,
# which ends with a null name, so that kernels can include the files at run time. This file is also the script
# that writes that C source.
if(CMAKE_SCRIPT_MODE_FILE)
  set(texts "")
  set(rows "")
  string(REPLACE "," ";" FILES "${FILES}")
  foreach(file ${FILES})
    string(MAKE_C_IDENTIFIER ${file} identifier)
    file(READ ${ROOT}/${file} hex HEX)
    string(REGEX REPLACE "(..)" "'\\\\x\\1'," bytes "${hex}")
    string(APPEND texts "static const char ${identifier}[] = {${bytes}0};\n")
    string(APPEND rows "{\"${file}\", ${identifier}},\n")
  endforeach()
  file(WRITE ${OUTPUT} "#include \"gpu/kernel.h\"\n${texts}const asz_header ${SYMBOL}[] = {\n${rows}{0, 0}};\n")
  return()
endif()

function(asz_embed target symbol)
  set(output ${CMAKE_CURRENT_BINARY_DIR}/${symbol}.c)
  cmake_parse_arguments(arg "" ROOT "" ${ARGN})
  if(NOT arg_ROOT)
    set(arg_ROOT ${PROJECT_SOURCE_DIR}/src)
  endif()
  list(TRANSFORM arg_UNPARSED_ARGUMENTS PREPEND ${arg_ROOT}/ OUTPUT_VARIABLE paths)
  list(JOIN arg_UNPARSED_ARGUMENTS "," files)
  add_custom_command(
    OUTPUT ${output}
    COMMAND ${CMAKE_COMMAND} -DROOT=${arg_ROOT} -DFILES=${files} -DSYMBOL=${symbol}
            -DOUTPUT=${output} -P ${CMAKE_CURRENT_FUNCTION_LIST_FILE}
    DEPENDS ${paths} ${CMAKE_CURRENT_FUNCTION_LIST_FILE}
    VERBATIM)
  add_custom_target(${symbol} DEPENDS ${output})
  add_dependencies(${target} ${symbol})
  target_sources(${target} PRIVATE ${output})
  set_source_files_properties(${output} TARGET_DIRECTORY ${target} PROPERTIES GENERATED ON)
endfunction()
