# asz_install_documents(FOLDER) installs the guides with all that they link to, laid out as in the source.
function(asz_install_documents folder)
  cmake_path(GET CMAKE_CURRENT_FUNCTION_LIST_DIR PARENT_PATH root)
  install(DIRECTORY ${root}/docs ${root}/examples DESTINATION ${folder} PATTERN CMakeLists.txt EXCLUDE
          PATTERN *.sh PERMISSIONS OWNER_READ OWNER_WRITE OWNER_EXECUTE GROUP_READ GROUP_EXECUTE WORLD_READ WORLD_EXECUTE)
  install(FILES ${root}/CHANGELOG.md ${root}/CONTRIBUTING.md ${root}/LICENSE ${root}/README.md DESTINATION ${folder})
endfunction()
