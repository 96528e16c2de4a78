foreach(name budget machine pool sizes)
  asz_add_test(${name} test_${name}.c)
endforeach()

asz_add_test(list test_list.c)
target_link_options(test_list PRIVATE LINKER:--wrap=realloc)

asz_add_test(output test_output.c)
target_link_options(test_output PRIVATE LINKER:--wrap=close,--wrap=flock,--wrap=fsync,--wrap=pwrite64,--wrap=rename)
