foreach(name haul plan rle)
  asz_add_soup_test(${name} test_${name}.c)
endforeach()

# A locale in which i and I are different letters, as in Turkish. The name "turkish" is glibc's alias of another.
get_directory_property(locales DIRECTORY ../../spec/raw DEFINITION locales)
file(WRITE ${locales}/dotless.source "LC_CTYPE\ntoupper (<U0061>,<U0041>)\nEND LC_CTYPE\n")
execute_process(COMMAND localedef --force -f comma.charmap -i dotless.source ./dotless
                WORKING_DIRECTORY ${locales} OUTPUT_QUIET ERROR_QUIET)
target_compile_definitions(test_soup_rle PRIVATE LOCALES="${locales}")
