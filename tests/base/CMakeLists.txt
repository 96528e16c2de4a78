foreach(name budget machine pool sizes)
  asz_add_test(${name} test_${name}.c)
endforeach()
