foreach(name haul plan rle)
  asz_add_soup_test(${name} test_${name}.c)
endforeach()

# A locale in which i and I are different letters, as in Turkish.
get_directory_property(locales DIRECTORY ../../spec/raw DEFINITION locales)
file(WRITE ${locales}/turkish.source "LC_CTYPE\ntoupper (<U0061>,<U0041>)\nEND LC_CTYPE\n")
execute_process(COMMAND localedef --force -f comma.charmap -i turkish.source ./turkish
                WORKING_DIRECTORY ${locales} OUTPUT_QUIET ERROR_QUIET)
target_compile_definitions(test_soup_rle PRIVATE LOCALES="${locales}")
