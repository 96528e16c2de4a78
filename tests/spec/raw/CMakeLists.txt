asz_add_test(spec_mutations test_mutations.c)
asz_add_test(spec_reader test_reader.c)
asz_add_test(spec_recording test_recording.c)
target_compile_definitions(test_spec_recording PRIVATE ASZ_SHARED_FOLDER="${PROJECT_SOURCE_DIR}/../shared")

# A locale with a decimal comma, since few machines have one installed.
set(locales ${CMAKE_CURRENT_BINARY_DIR})
file(WRITE ${locales}/comma.charmap "CHARMAP\n<U0000>..<U007F> \\x00\nEND CHARMAP\n")
file(WRITE ${locales}/comma.source
     "LC_NUMERIC\ndecimal_point \"<U002C>\"\nthousands_sep \"\"\ngrouping -1\nEND LC_NUMERIC\n")
execute_process(COMMAND localedef --force -f comma.charmap -i comma.source ./comma
                WORKING_DIRECTORY ${locales} OUTPUT_QUIET ERROR_QUIET)
target_compile_definitions(test_spec_recording PRIVATE LOCALES="${locales}")

asz_add_test(spec_ways_of_reading test_ways_of_reading.c)
target_link_options(test_spec_ways_of_reading PRIVATE LINKER:--wrap=pread64,--wrap=posix_fadvise64,--wrap=preadv64v2)
